//! A package's YAML files, with every value as its author wrote it.

use std::fmt;
use std::path::Path;

use serde::de::{DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::NonFiniteFloatPolicy;

use crate::model::error::{Blame, Result};
use crate::text::{read_text, with_constants};

/// A YAML mapping that has been read, and that knows which of its values are text.
pub trait Mapping {
    fn field(&mut self, key: &str) -> Field<'_>;
}

pub enum Field<'a> {
    /// Every scalar in it is as spelt: `n`, `007` and `1e9` are not `false`, `7.0` and `1000000000.0`.
    Text(&'a mut Value),
    Nested(&'a mut dyn Mapping),
    Other,
}

/// A missing or empty file has every default.
///
/// The parser gives a scalar's spelling only when asked for a string, and text may be a scalar, a list
/// or a map. So the first pass learns the shape, and the second asks for the strings.
pub fn read_yaml<T: DeserializeOwned + Default + Mapping>(
    path: &Path,
    constants: &[(String, String)],
) -> Result<T> {
    if !path.exists() {
        return Ok(T::default());
    }
    let text = with_constants(&read_text(path).or_bad_file(path)?, constants);
    // `1e999` is a fine argument.
    let options = || serde_saphyr::options! { non_finite_float_policy: NonFiniteFloatPolicy::AsString };
    let Some(mut file) =
        serde_saphyr::from_str_with_options::<Option<T>>(&text, options()).or_bad_file(path)?
    else {
        return Ok(T::default());
    };
    serde_saphyr::with_deserializer_from_str_with_options(&text, options(), |yaml| {
        Field::Nested(&mut file).deserialize(yaml)
    })
    .or_bad_file(path)?;
    Ok(file)
}

impl<'de> DeserializeSeed<'de> for Field<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<(), D::Error> {
        match self {
            Self::Other | Self::Text(Value::Null) => IgnoredAny::deserialize(yaml).map(drop),
            Self::Nested(_) | Self::Text(Value::Object(_)) => yaml.deserialize_map(self),
            Self::Text(Value::Array(_)) => yaml.deserialize_seq(self),
            Self::Text(scalar) => {
                // Only a tag such as `!!int` refuses, and then the author has asked for the number.
                if let Ok(spelt) = String::deserialize(yaml) {
                    *scalar = spelt.into();
                }
                Ok(())
            }
        }
    }
}

impl<'de> Visitor<'de> for Field<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let Self::Text(Value::Array(items)) = self {
            for item in items {
                list.next_element_seed(Field::Text(item))?;
            }
        }
        IgnoredAny.visit_seq(list).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            map.next_value_seed(match &mut self {
                Self::Nested(mapping) => mapping.field(&key),
                Self::Text(value) => value.get_mut(&key).map_or(Field::Other, Field::Text),
                Self::Other => Field::Other,
            })?;
        }
        Ok(())
    }
}

/// For `deserialize_with` on whatever holds a [`Field::Text`]: [`Value`] alone refuses an integer past 64 bits.
pub fn any_size<'de, D: Deserializer<'de>, T: DeserializeOwned>(yaml: D) -> Result<T, D::Error> {
    T::deserialize(AnySize.deserialize(yaml)?).map_err(serde::de::Error::custom)
}

struct AnySize;

impl<'de> DeserializeSeed<'de> for AnySize {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        yaml.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($visit:ident: $given:ty as $kept:ty),*) => {$(
        fn $visit<E>(self, scalar: $given) -> Result<Value, E> {
            Ok(Value::from(scalar as $kept))
        }
    )*};
}

impl<'de> Visitor<'de> for AnySize {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    visit_scalars!(visit_bool: bool as bool, visit_str: &str as &str, visit_f64: f64 as f64);
    visit_scalars!(visit_i64: i64 as i64, visit_u64: u64 as u64, visit_i128: i128 as f64, visit_u128: u128 as f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(Self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry_seed(std::marker::PhantomData::<String>, Self).transpose())
            .collect()
    }
}

/// A string split on whitespace, or a list as it is.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => text.split_whitespace().map(str::to_owned).collect(),
        Value::Array(items) => items.iter().map(scalar).collect(),
        other => vec![other.to_string()],
    }
}

pub fn scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
