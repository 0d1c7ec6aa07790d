//! What a compiled class refers to, and what each of its methods calls.

#[derive(Default)]
pub struct References<'a> {
    /// Class names, as in `java/util/List`. An array's name starts with `[`.
    pub classes: Vec<&'a [u8]>,
    /// Fields and methods, each with its class.
    pub members: Vec<(&'a [u8], Signature<'a>)>,
    pub strings: Vec<&'a [u8]>,
}

pub struct Class<'a> {
    pub name: &'a [u8],
    /// The superclass, then its interfaces.
    pub supers: Vec<&'a [u8]>,
    pub source_file: &'a [u8],
    pub methods: Vec<Method<'a>>,
}

#[derive(Default)]
pub struct Method<'a> {
    pub signature: Signature<'a>,
    pub has_code: bool,
    pub first_line: Option<usize>,
    pub calls: Vec<Invocation<'a>>,
    /// The classes whose objects it has the library turn into text, each with its line.
    pub printed: Vec<(&'a [u8], usize)>,
}

/// A name and a descriptor.
pub type Signature<'a> = (&'a [u8], &'a [u8]);

pub struct Invocation<'a> {
    pub class: &'a [u8],
    pub signature: Signature<'a>,
    pub is_virtual: bool,
    /// The method is a lambda or a reference, which is called later.
    pub is_handle: bool,
    pub line: usize,
}

#[derive(Clone, Copy)]
enum Constant<'a> {
    Text(&'a [u8]),
    Class(usize),
    String(usize),
    Member { class: usize, name_and_type: usize },
    NameAndType(usize, usize),
    Handle { kind: u8, member: usize },
    CallSite { bootstrap: usize, name_and_type: usize },
    Other,
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self, size: usize) -> Option<usize> {
        Some(self.bytes(size)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number(2)?).map(|_| item(self)).collect()
    }

    fn attributes(&mut self, pool: &Pool<'a>) -> Option<Attributes<'a>> {
        let one = |reader: &mut Self| {
            Some((pool.text(reader.number(2)?)?, reader.number(4).and_then(|size| reader.bytes(size))?))
        };
        self.list(one).map(Attributes)
    }
}

struct Attributes<'a>(Vec<(&'a [u8], &'a [u8])>);

impl<'a> Attributes<'a> {
    fn get(&self, name: &str) -> Option<Reader<'a>> {
        self.0.iter().find(|found| found.0 == name.as_bytes()).map(|found| Reader(found.1))
    }
}

struct Pool<'a>(Vec<Constant<'a>>);

impl<'a> Pool<'a> {
    fn read(file: &mut Reader<'a>) -> Option<Self> {
        let (count, mut pool) = (file.bytes(8).and_then(|_| file.number(2))?, vec![Constant::Other]);
        while pool.len() < count {
            let tag = file.number(1)?;
            let constant = match tag {
                1 => Constant::Text(file.number(2).and_then(|size| file.bytes(size))?),
                7 => Constant::Class(file.number(2)?),
                9..=11 => Constant::Member { class: file.number(2)?, name_and_type: file.number(2)? },
                12 => Constant::NameAndType(file.number(2)?, file.number(2)?),
                15 => Constant::Handle { kind: file.bytes(1)?[0], member: file.number(2)? },
                18 => Constant::CallSite { bootstrap: file.number(2)?, name_and_type: file.number(2)? },
                8 => Constant::String(file.number(2)?),
                16 => file.bytes(2).map(|_| Constant::Other)?,
                3 | 4 | 17 => file.bytes(4).map(|_| Constant::Other)?,
                5 | 6 => file.bytes(8).map(|_| Constant::Other)?,
                _ => return None,
            };
            // A long or a double takes two places.
            pool.extend(std::iter::repeat_n(constant, if matches!(tag, 5 | 6) { 2 } else { 1 }));
        }
        Some(Self(pool))
    }

    fn text(&self, index: usize) -> Option<&'a [u8]> {
        if let Constant::Text(text) = self.0.get(index)? { Some(text) } else { None }
    }

    fn class(&self, index: usize) -> Option<&'a [u8]> {
        if let Constant::Class(name) = self.0.get(index)? { self.text(*name) } else { None }
    }

    fn member(&self, index: usize) -> Option<(&'a [u8], Signature<'a>)> {
        let &Constant::Member { class, name_and_type } = self.0.get(index)? else { return None };
        Some((self.class(class)?, self.signature(name_and_type)?))
    }

    fn signature(&self, index: usize) -> Option<Signature<'a>> {
        let &Constant::NameAndType(name, descriptor) = self.0.get(index)? else { return None };
        Some((self.text(name)?, self.text(descriptor)?))
    }
}

/// `None` for a file that is damaged, or of a format that is not known.
pub fn references(file: &[u8]) -> Option<References<'_>> {
    let (pool, mut found) = (Pool::read(&mut Reader(file))?, References::default());
    for (index, constant) in pool.0.iter().enumerate() {
        match constant {
            Constant::Class(_) => found.classes.push(pool.class(index)?),
            Constant::Member { .. } => found.members.push(pool.member(index)?),
            Constant::String(text) => found.strings.push(pool.text(*text)?),
            _ => {}
        }
    }
    Some(found)
}

pub fn class(file: &[u8]) -> Option<Class<'_>> {
    let mut file = Reader(file);
    let pool = Pool::read(&mut file)?;
    let (name, superclass) = (pool.class(file.number(4)? & 0xffff)?, pool.class(file.number(2)?));
    let interfaces = file.list(|file| pool.class(file.number(2)?))?;
    let mut members = || {
        file.list(|file| {
            Some((
                (pool.text(file.number(4)? & 0xffff)?, pool.text(file.number(2)?)?),
                file.attributes(&pool)?,
            ))
        })
    };
    let (_fields, methods) = (members()?, members()?);
    let attributes = file.attributes(&pool)?;
    let bootstraps = attributes.get("BootstrapMethods").map_or(Some(Vec::new()), |mut table| {
        table.list(|table| table.number(2).and_then(|_| table.list(|table| table.number(2))))
    })?;
    let methods = methods.into_iter().map(|(signature, attributes)| {
        let body =
            attributes.get("Code").map_or(Some(Method::default()), |code| body(code, &pool, &bootstraps))?;
        Some(Method { signature, ..body })
    });
    Some(Class {
        name,
        supers: superclass.into_iter().chain(interfaces).collect(),
        source_file: pool.text(attributes.get("SourceFile")?.number(2)?)?,
        methods: methods.collect::<Option<_>>()?,
    })
}

/// A lambda or a method reference counts as a call where it is made.
fn body<'a>(mut body: Reader<'a>, pool: &Pool<'a>, bootstraps: &[Vec<usize>]) -> Option<Method<'a>> {
    let code = body.bytes(4).and_then(|_| body.number(4)).and_then(|size| body.bytes(size))?;
    body.list(|handler| handler.bytes(8))?;
    let table = body.attributes(pool)?.get("LineNumberTable");
    let mut lines =
        table.map_or(Some(Vec::new()), |mut table| table.list(|row| row.number(2).zip(row.number(2))))?;
    lines.sort_unstable();
    let mut method =
        Method { has_code: true, first_line: lines.first().map(|row| row.1), ..Method::default() };
    let (mut at, mut last_value) = (0, &[][..]);
    while let Some(&opcode) = code.get(at) {
        let operand = || Reader(&code[at + 1..]).number(2);
        let constant = operand().and_then(|index| pool.0.get(index));
        let line = lines[..lines.partition_point(|row| row.0 <= at)].last().map_or(0, |row| row.1);
        let signature = match (opcode, constant) {
            (
                178 | 180 | 182..=186,
                Some(&(Constant::Member { name_and_type, .. } | Constant::CallSite { name_and_type, .. })),
            ) => pool.signature(name_and_type)?,
            _ => Signature::default(),
        };
        method.printed.extend(turned_into_text(signature, last_value).map(|class| (class, line)));
        last_value = signature.1.rsplit(|&byte| byte == b')').next()?;
        let members = match (opcode, constant) {
            (182..=185, _) => vec![(operand()?, matches!(opcode, 182 | 185))],
            (186, Some(&Constant::CallSite { bootstrap, .. })) => {
                Vec::from_iter(bootstraps.get(bootstrap)?.iter().filter_map(|&argument| {
                    match pool.0.get(argument)? {
                        &Constant::Handle { kind: kind @ 5.., member } => {
                            Some((member, matches!(kind, 5 | 9)))
                        }
                        _ => None,
                    }
                }))
            }
            _ => Vec::new(),
        };
        for (member, is_virtual) in members {
            let (class, signature) = pool.member(member)?;
            method.calls.push(Invocation { class, signature, is_virtual, is_handle: opcode == 186, line });
        }
        at = next_instruction(code, at)?;
    }
    Some(method)
}

/// `last_value` is the type of the field or result that comes just before this call.
fn turned_into_text<'a>(
    (name, descriptor): Signature<'a>,
    last_value: &'a [u8],
) -> impl Iterator<Item = &'a [u8]> {
    let types = match name {
        b"valueOf" | b"append" | b"toString" if descriptor.starts_with(b"(Ljava/lang/Object;)") => last_value,
        // Older compilers pass the objects of a `+` as they are.
        b"makeConcatWithConstants" => descriptor,
        _ => &[],
    };
    types.split(|&byte| byte == b';').filter_map(|part| part.splitn(2, |&byte| byte == b'L').nth(1))
}

/// Chapter 6 of the JVM's specification has the sizes.
fn next_instruction(code: &[u8], at: usize) -> Option<usize> {
    let table = (at + 4) & !3;
    let word =
        |index: usize| Some(i64::from(i32::from_be_bytes(*code.get(table + 4 * index..)?.first_chunk()?)));
    let size = match code[at] {
        170 => return Some(table + 12 + 4 * usize::try_from(word(2)? - word(1)? + 1).ok()?),
        171 => return Some(table + 8 + 8 * usize::try_from(word(1)?).ok()?),
        196 if code.get(at + 1) == Some(&132) => 6,
        16 | 18 | 21..=25 | 54..=58 | 169 | 188 => 2,
        17 | 19 | 20 | 132 | 153..=168 | 178..=184 | 187 | 189 | 192 | 193 | 198 | 199 => 3,
        196 | 197 => 4,
        185 | 186 | 200 | 201 => 5,
        _ => 1,
    };
    Some(at + size)
}
