//! A function's name and types, and whether a call fits them.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::Serialize;

use super::literal::{Call, Reader};
use super::value::{Sequence, Value, listed};
use crate::text::{count, excerpt};

const DEEPEST_TYPE: usize = 16;

/// What a problem's cases call. With `setup`, that may be any name in their code.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Functions {
    pub names: Vec<String>,
    /// The names that follow a dot in the cases.
    pub methods: Vec<String>,
    /// With one, its function is the only one.
    pub signature: Option<Signature>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    pub returns: Type,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Type {
    Int,
    Int32,
    Float,
    Bool,
    Str,
    List(Box<Type>),
    /// One that only untyped languages have, as written. Any value fits it.
    Untyped(String),
}

impl Type {
    fn read(reader: &mut Reader, depth: usize) -> Result<Self, String> {
        if depth > DEEPEST_TYPE {
            return Err(format!("the limit is {DEEPEST_TYPE} levels of nesting"));
        }
        let start = reader.rest;
        let name = if reader.eat("...") { "Any" } else { reader.name() };
        let inner = reader.eat("[").then(|| reader.until("]", |reader| Self::read(reader, depth + 1)));
        let known = match (name, &inner.transpose()?.unwrap_or_default()[..]) {
            ("int", []) => Some(Self::Int),
            ("int32", []) => Some(Self::Int32),
            ("float", []) => Some(Self::Float),
            ("bool", []) => Some(Self::Bool),
            ("str", []) => Some(Self::Str),
            ("list" | "List", [item]) => Some(Self::List(item.clone().into())),
            ("list" | "tuple" | "set" | "dict" | "None" | "Optional" | "Any", _) => None,
            ("", _) => return Err(reader.expected("a type")),
            _ => return Err(format!("`{name}` is not a type; use int, int32, float, bool, str or list[…]")),
        };
        let is_union = reader.eat("|").then(|| Self::read(reader, depth + 1)).transpose()?.is_some();
        let written = start[..start.len() - reader.rest.len()].trim();
        Ok(known.filter(|_| !is_union).unwrap_or_else(|| Self::Untyped(written.into())))
    }

    /// The value as this type holds it, or the part that does not fit.
    pub fn fit(&self, value: &Value) -> Result<Value, String> {
        match (self, value) {
            (Self::Float, Value::Int(digits)) => Ok(Value::Float(digits.parse().unwrap_or(f64::NAN))),
            (Self::Int32, Value::Int(digits)) if digits.parse::<i32>().is_ok() => Ok(value.clone()),
            (Self::List(item), Value::Items(kind @ (Sequence::List | Sequence::Array), items)) => {
                Ok(Value::Items(*kind, items.iter().map(|each| item.fit(each)).collect::<Result<_, _>>()?))
            }
            (Self::Int, Value::Int(_))
            | (Self::Float, Value::Float(_))
            | (Self::Bool, Value::Bool(_))
            | (Self::Str, Value::Str(_))
            | (Self::Untyped(_), _) => Ok(value.clone()),
            _ => Err(format!("{} does not fit `{self}`", excerpt(value.to_string().as_bytes(), 40, 1))),
        }
    }

    /// In a language with these names for `int`, `int32`, `float`, `bool` and `str`.
    pub fn spelled(&self, names: [&str; 5], list: fn(String) -> String) -> String {
        match self {
            Self::Int => names[0].into(),
            Self::Int32 => names[1].into(),
            Self::Float => names[2].into(),
            Self::Bool => names[3].into(),
            Self::Str => names[4].into(),
            Self::List(item) => list(item.spelled(names, list)),
            Self::Untyped(written) => written.clone(),
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::Untyped(written) if written == "None")
    }

    pub fn is_untyped(&self) -> bool {
        match self {
            Self::List(item) => item.is_untyped(),
            other => matches!(other, Self::Untyped(_)),
        }
    }
}

impl Signature {
    /// The call with its arguments as the parameters hold them.
    pub fn fit(&self, call: &Call) -> Result<Call, String> {
        let (wanted, given) = (self.parameters.len(), call.arguments.len() + call.keywords.len());
        if call.function != self.name {
            return Err(format!(
                "it calls `{}`, and the signature is that of `{}`",
                call.function, self.name
            ));
        } else if wanted != given {
            return Err(format!("it has {}, and the signature takes {wanted}", count(given, "argument")));
        }
        let fit = |((name, kind), value): (&(String, Type), _)| {
            kind.fit(value).map_err(|why| format!("for `{name}`, {why}"))
        };
        let arguments = self.parameters.iter().zip(&call.arguments).map(fit).collect::<Result<_, _>>()?;
        let by_name = |(name, value): &(String, Value)| {
            let left = &self.parameters[call.arguments.len()..];
            let parameter = left.iter().find(|own| own.0 == *name);
            let parameter = parameter.ok_or_else(|| format!("no parameter is left for `{name}=`"))?;
            let value = parameter.1.fit(value).map_err(|why| format!("for `{name}`, {why}"))?;
            Ok((name.clone(), value))
        };
        let keywords = call.keywords.iter().map(by_name).collect::<Result<_, String>>()?;
        Ok(Call { function: self.name.clone(), arguments, keywords })
    }

    /// Moves the keyword arguments of a call that fits to their places.
    pub fn place_keywords(&self, call: &mut Call) {
        call.keywords.sort_by_key(|keyword| self.parameters.iter().position(|own| own.0 == keyword.0));
        call.arguments.extend(call.keywords.drain(..).map(|keyword| keyword.1));
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|parameter| &parameter.1).chain([&self.returns])
    }

    /// The first type that a language with `void` lacks.
    pub fn untyped_part(&self) -> Option<&Type> {
        let count = self.parameters.len() + usize::from(!self.returns.is_none());
        self.types().take(count).find(|kind| kind.is_untyped())
    }
}

impl FromStr for Signature {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut reader = Reader::new(text.trim().trim_start_matches("def ").trim_end_matches(':'))?;
        let name = reader.name().to_owned();
        if name.is_empty() || !reader.eat("(") {
            return Err(reader.expected("a name and `(`"));
        }
        let parameters = reader.until(")", |reader| match reader.name() {
            name if !name.is_empty() && reader.eat(":") => Ok((name.to_owned(), Type::read(reader, 0)?)),
            _ => Err(reader.expected("a parameter's name, `:` and its type")),
        })?;
        if !reader.eat("->") {
            return Err(reader.expected("`->` and the type that it returns"));
        }
        let returns = Type::read(&mut reader, 0)?;
        reader.end().map(|()| Self { name, parameters, returns })
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.spelled(["int", "int32", "float", "bool", "str"], |item| format!("list[{item}]")))
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(name, kind)| format!("{name}: {kind}"));
        listed(f, &format!("{}(", self.name), parameters, &format!(") -> {}", self.returns))
    }
}
