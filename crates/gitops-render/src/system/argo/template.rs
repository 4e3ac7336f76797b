//! The `{{ actions }}` of an ApplicationSet's template. Of Go's, only those that give a parameter
//! are understood.

use kustomize_krm::Value;

use crate::values::is_true;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// `{{path.basename}}`
    Plain,
    /// `{{ .path.basename }}`
    Go,
}

impl Syntax {
    pub(super) fn of(spec: &Value) -> Self {
        if is_true(spec, "goTemplate") {
            Self::Go
        } else {
            Self::Plain
        }
    }

    /// Fails with the first action that gives nothing.
    pub(super) fn fill(self, template: &Value, parameters: &Value) -> Result<Value, String> {
        Ok(match template {
            Value::String(text) => self.fill_text(text, parameters)?.into(),
            Value::Sequence(items) => {
                let items = items.iter().map(|item| self.fill(item, parameters));
                Value::Sequence(items.collect::<Result<_, _>>()?)
            }
            Value::Mapping(fields) => {
                let field = |(key, own)| {
                    Ok((
                        self.fill_text(key, parameters)?,
                        self.fill(own, parameters)?,
                    ))
                };
                Value::Mapping(fields.iter().map(field).collect::<Result<_, String>>()?)
            }
            other => other.clone(),
        })
    }

    fn fill_text(self, mut text: &str, parameters: &Value) -> Result<String, String> {
        let mut filled = String::new();
        while let Some((before, rest)) = text.split_once("{{") {
            let (action, after) = rest.split_once("}}").ok_or(rest)?;
            let value = match self {
                Self::Plain => plain(action.trim(), parameters).map(str::to_owned),
                Self::Go => pipeline(action, parameters),
            };
            filled.extend([before, &value.ok_or(action)?]);
            text = after;
        }
        Ok(filled + text)
    }
}

/// As Argo CD makes a name of any text.
pub(super) fn normalized(text: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || ".-".contains(c);
    let name = text.to_lowercase().replace(|c| !is_allowed(c), "-");
    name.trim_matches(['-', '.']).to_owned()
}

/// `path` stands for `path.path`, and `path[1]` for one of its segments.
fn plain<'p>(name: &str, parameters: &'p Value) -> Option<&'p str> {
    let at = |name: &str| parameters.get(name).or(parameters.at(name.split('.')));
    if let Some((path, index)) = name.strip_suffix(']').and_then(|own| own.rsplit_once('[')) {
        return at(path)?
            .list("segments")
            .get(index.parse::<usize>().ok()?)?
            .as_text();
    }
    at(name)?.as_text().or(at(name)?.text("path"))
}

fn pipeline(action: &str, parameters: &Value) -> Option<String> {
    let mut piped: Option<Value> = None;
    for command in action.split('|') {
        let words: Vec<_> = command.split_whitespace().collect();
        let operand = |word: &&str| match word.strip_prefix('.') {
            Some(keys) => Some(
                parameters
                    .at(keys.split('.').filter(|key| !key.is_empty()))
                    .cloned()
                    .unwrap_or_default(),
            ),
            None if word.parse::<usize>().is_ok() => Some((*word).into()),
            None => Some(word.strip_prefix('"')?.strip_suffix('"')?.into()),
        };
        piped = Some(match (&words[..], piped) {
            ([only], None) => operand(only)?,
            ([function, arguments @ ..], piped) => {
                let arguments = arguments.iter().map(operand).chain(piped.map(Some));
                call(function, &arguments.collect::<Option<Vec<_>>>()?)?
            }
            ([], _) => return None,
        });
    }
    Some(piped?.as_text()?.to_owned())
}

fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    let texts: Vec<_> = arguments.iter().map(Value::as_text).collect();
    Some(match (function, arguments, &texts[..]) {
        ("index", [Value::Sequence(items), _], [_, Some(at)]) => {
            items.get(at.parse::<usize>().ok()?)?.clone()
        }
        ("index", [fields, _], [_, Some(key)]) => fields.get(key)?.clone(),
        ("default", [default, _], [_, None | Some("")]) => default.clone(),
        ("default", [_, value], _) => value.clone(),
        ("lower", _, [Some(text)]) => text.to_lowercase().into(),
        ("normalize", _, [Some(text)]) => normalized(text).into(),
        ("replace", _, [Some(old), Some(new), Some(text)]) => text.replace(old, new).into(),
        ("trimPrefix", _, [Some(part), Some(text)]) => {
            text.strip_prefix(part).unwrap_or(text).into()
        }
        ("trimSuffix", _, [Some(part), Some(text)]) => {
            text.strip_suffix(part).unwrap_or(text).into()
        }
        _ => return None,
    })
}
