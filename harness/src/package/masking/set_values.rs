//! Reads the arguments of Helm's `--set` flags, well enough to tell which value has which key.

use serde_json::{Map, Value};

/// A path such as `env[0].name`, and its value.
pub(super) type Pair = (String, Value);

/// Of `a.b=1,c={x,y}`. A backslash takes the meaning from the character after it.
pub(super) fn pairs(argument: &str) -> Vec<Pair> {
    let (mut pairs, mut path, mut text) = (Vec::<Pair>::new(), None, String::new());
    let (mut chars, mut is_in_list) = (argument.chars(), false);
    let mut items = Vec::new();
    loop {
        match (chars.next(), &path) {
            (Some('\\'), _) => text.extend(chars.next()),
            (Some('='), None) => path = Some(std::mem::take(&mut text)),
            (Some('{'), Some(_)) if text.is_empty() && !is_in_list => is_in_list = true,
            (Some(c @ (',' | '}')), _) if is_in_list => {
                items.push(Value::from(std::mem::take(&mut text)));
                is_in_list = c == ',';
            }
            (end @ (Some(',') | None), _) => {
                let value = match (std::mem::take(&mut items), std::mem::take(&mut text)) {
                    (items, text) if items.is_empty() => text.into(),
                    (items, _) => items.into(),
                };
                // After a comma that should have been escaped comes the rest of the value, which Helm quotes.
                let path = path.take().or_else(|| Some(pairs.last()?.0.clone()));
                pairs.extend(path.map(|path| (path, value)));
                if end.is_none() {
                    return pairs;
                }
            }
            (Some(c), _) => text.push(c),
        }
    }
}

/// Of `a={"b":1},c=[2]`, or of one JSON object.
pub(super) fn json_pairs(mut argument: &str) -> Vec<Pair> {
    if let Ok(fields) = serde_json::from_str::<Map<String, Value>>(argument) {
        return fields.into_iter().collect();
    }
    let mut pairs = Vec::new();
    while let Some((path, rest)) = argument.split_once('=') {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let Some(Ok(value)) = values.next() else {
            pairs.push((path.to_owned(), rest.into()));
            break;
        };
        pairs.push((path.to_owned(), value));
        argument = rest[values.byte_offset()..].trim_start_matches([',', ' ']);
    }
    pairs
}

/// A list's positions become the keys of a map.
pub(super) fn tree<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> Value {
    let mut tree = Value::Null;
    for (path, value) in pairs {
        let keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty());
        let place = keys.fold(&mut tree, |place, key| {
            if !place.is_object() {
                *place = Map::new().into();
            }
            &mut place[key]
        });
        place.clone_from(value);
    }
    tree
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_follows_a_stray_comma_belongs_to_the_key_before_it() {
        let pair = |value: &str| ("password".to_owned(), value.into());
        assert_eq!(pairs("password=sword,fish"), ["sword", "fish"].map(pair));
    }

    #[test]
    fn each_value_lands_under_its_key() {
        let set = pairs(r"db.password=a\,b=c,tokens={x,y},env[0].name=A,env[0].value=");
        assert_eq!(
            tree(&set),
            json!({"db": {"password": "a,b=c"}, "tokens": ["x", "y"], "env": {"0": {"name": "A", "value": ""}}})
        );
        let set = [
            json_pairs(r#"a={"b":"x=,"},c.d=7,e="f""#),
            json_pairs(r#"{"g":1}"#),
        ];
        assert_eq!(
            tree(&set.concat()),
            json!({"a": {"b": "x=,"}, "c": {"d": 7}, "e": "f", "g": 1})
        );
    }
}
