//! What a compiled class refers to, from its constant pool.

#[derive(Default)]
pub struct References<'a> {
    /// As in `java/util/List`. An array's name starts with `[`.
    pub classes: Vec<&'a [u8]>,
    /// Fields and methods, each as its class and its name.
    pub members: Vec<(&'a [u8], &'a [u8])>,
}

#[derive(Clone, Copy)]
enum Constant<'a> {
    Text(&'a [u8]),
    Class(usize),
    Member { class: usize, name_and_type: usize },
    NameAndType(usize),
    Other,
}

/// `None` for a file that is damaged, or of a format that is not known.
pub fn references(file: &[u8]) -> Option<References<'_>> {
    let number = |at: usize| Some(usize::from(u16::from_be_bytes(*file.get(at..)?.first_chunk()?)));
    let (count, mut at, mut pool) = (number(8)?, 10, vec![Constant::Other]);
    while pool.len() < count {
        let (tag, first) = (*file.get(at)?, number(at + 1)?);
        let (constant, size) = match tag {
            1 => (Constant::Text(file.get(at + 3..at + 3 + first)?), 2 + first),
            7 => (Constant::Class(first), 2),
            9..=11 => (Constant::Member { class: first, name_and_type: number(at + 3)? }, 4),
            12 => (Constant::NameAndType(first), 4),
            8 | 16 => (Constant::Other, 2),
            15 => (Constant::Other, 3),
            3 | 4 | 17 | 18 => (Constant::Other, 4),
            5 | 6 => (Constant::Other, 8),
            _ => return None,
        };
        // A long or a double takes two places.
        pool.extend(std::iter::repeat_n(constant, if matches!(tag, 5 | 6) { 2 } else { 1 }));
        at += 1 + size;
    }
    let text = |index: usize| match pool.get(index)? {
        Constant::Text(text) => Some(*text),
        _ => None,
    };
    let name = |index: usize| match pool.get(index)? {
        Constant::Class(name) | Constant::NameAndType(name) => text(*name),
        _ => None,
    };
    let mut found = References::default();
    for constant in &pool {
        match *constant {
            Constant::Class(index) => found.classes.push(text(index)?),
            Constant::Member { class, name_and_type } => {
                found.members.push((name(class)?, name(name_and_type)?))
            }
            _ => {}
        }
    }
    Some(found)
}
