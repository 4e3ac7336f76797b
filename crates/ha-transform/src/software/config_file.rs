//! A config file as a flat list of settings, whatever its format and the order of its keys.

use std::cell::OnceCell;
use std::path::Path;

use kustomize_krm::{Source, Value};

use super::parameter::{Content, Form, Parameter, key_of};

const NESTED_FORMATS: [&str; 3] = ["yaml", "yml", "json"];
/// Any other file with an extension is a script, a page or a certificate.
const LINE_FORMATS: [&str; 9] = [
    "toml",
    "ini",
    "cfg",
    "conf",
    "config",
    "cnf",
    "properties",
    "env",
    "hcl",
];

/// One key of a ConfigMap or Secret, which a pod may mount as a file or read as a variable.
pub(crate) struct ConfigFile {
    pub(crate) name: String,
    pub(crate) content: Content,
    parsed: OnceCell<Parsed>,
}

#[derive(Default)]
struct Parsed {
    settings: Vec<ConfigEntry>,
    /// It is named as YAML or JSON and is not, as with a template.
    is_malformed: bool,
}

/// A leaf of a config file or of a chart's values.
pub(crate) struct ConfigEntry {
    /// The keys on the way to it, joined with dots.
    pub(super) name: String,
    key: String,
    pub(super) value: Content,
}

impl ConfigFile {
    pub(crate) fn new(name: &str, content: Content) -> Self {
        Self {
            name: name.to_owned(),
            content,
            parsed: OnceCell::new(),
        }
    }

    pub(crate) fn text(&self) -> &str {
        self.content.seen().unwrap_or_default()
    }

    pub(super) fn settings(&self) -> &[ConfigEntry] {
        &self.parsed().settings
    }

    /// Whether some of its settings may have been missed.
    pub(super) fn is_malformed(&self) -> bool {
        self.parsed().is_malformed
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let mut parsed = parse(&self.name, self.text());
            if let Content::Secret(_) = self.content {
                for setting in &mut parsed.settings {
                    let text = setting.value.seen().unwrap_or_default();
                    setting.value = Content::Secret(text.to_owned());
                }
            }
            parsed
        })
    }
}

fn parse(name: &str, text: &str) -> Parsed {
    let extension = Path::new(name).extension().and_then(|e| e.to_str());
    let is_nested = extension.is_some_and(|extension| NESTED_FORMATS.contains(&extension));
    if extension.is_some_and(|extension| !is_nested && !LINE_FORMATS.contains(&extension)) {
        return Parsed::default();
    }
    let mut settings = Vec::new();
    let value = Value::parse(Source::new(text)).ok();
    match &value {
        Some(nested @ (Value::Mapping(_) | Value::Sequence(_))) => {
            ConfigEntry::flatten("", nested, &mut settings);
        }
        _ => settings.extend(from_lines(text)),
    }
    Parsed {
        settings,
        is_malformed: is_nested && value.is_none(),
    }
}

/// `key = value` under a `[section]`, which INI, TOML, properties, HCL and `.env` files share.
fn from_lines(text: &str) -> impl Iterator<Item = ConfigEntry> {
    let mut section = "";
    text.lines().filter_map(move |line| {
        let line = line.split(" #").next()?.trim();
        if let Some(header) = line.strip_prefix('[') {
            section = header.trim_matches(['[', ']']);
            return None;
        }
        let (key, value) = line.split_once(['=', ':'])?;
        let key = key.trim_start_matches("export ").trim().trim_matches('"');
        let is_key = key.starts_with(char::is_alphanumeric) && !key.contains(' ');
        let value = value.trim().trim_end_matches(',').trim_matches(['"', '\'']);
        is_key.then(|| ConfigEntry::new(joined(section, key), value))
    })
}

fn joined(prefix: &str, key: &str) -> String {
    if prefix.is_empty() {
        key.to_owned()
    } else {
        format!("{prefix}.{key}")
    }
}

impl ConfigEntry {
    /// The value of a section that is there and has no keys.
    pub(super) const EMPTY_SECTION: &str = "{}";

    fn new(name: String, value: &str) -> Self {
        Self {
            key: key_of(&name),
            name,
            value: Content::Plain(value.to_owned()),
        }
    }

    /// Adds the leaves of `value`. Flags, and items with a `name` and a `value`, count as keys.
    pub(crate) fn flatten(name: &str, value: &Value, settings: &mut Vec<Self>) {
        match value {
            Value::Mapping(entries) if entries.is_empty() => {
                settings.push(Self::new(name.to_owned(), Self::EMPTY_SECTION));
            }
            Value::Mapping(entries) => {
                for (key, value) in entries {
                    Self::flatten(&joined(name, key), value, settings);
                }
            }
            Value::Sequence(items) if items.is_empty() => {
                settings.push(Self::new(name.to_owned(), ""));
            }
            Value::Sequence(items) if items.first().is_some_and(starts_with_a_flag) => {
                settings.extend(Self::of_flags(name, items));
            }
            Value::Sequence(items) => {
                for item in items {
                    match item.text("name").zip(item.get("value")) {
                        Some((key, value)) => Self::flatten(&joined(name, key), value, settings),
                        None => Self::flatten(name, item, settings),
                    }
                }
            }
            _ if starts_with_a_flag(value) => {
                settings.extend(Self::of_flags(name, std::slice::from_ref(value)));
            }
            _ => settings.extend(value.as_text().map(|text| Self::new(name.to_owned(), text))),
        }
    }

    fn of_flags(name: &str, items: &[Value]) -> Vec<Self> {
        let texts = items.iter().filter_map(Value::as_text);
        let words: Vec<_> = texts.flat_map(str::split_whitespace).collect();
        let flags = words.iter().enumerate().filter_map(|(position, word)| {
            Parameter::flag(word, words.get(position + 1).copied(), None)
        });
        flags
            .map(|flag| Self::new(joined(name, flag.name), flag.value().unwrap_or("true")))
            .collect()
    }

    pub(crate) fn as_parameter(&self) -> Parameter<'_> {
        Parameter {
            name: &self.name,
            key: self.key.as_str().into(),
            form: Form::Setting(&self.value),
            item: None,
        }
    }
}

fn starts_with_a_flag(value: &Value) -> bool {
    matches!(value, Value::String(text) if text.starts_with('-') && !text.starts_with("---"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(name: &str, text: &str) -> Vec<String> {
        let settings = parse(name, text).settings.into_iter();
        settings
            .map(|setting| format!("{}={}", setting.name, setting.value.seen().unwrap()))
            .collect()
    }

    #[test]
    fn every_format_gives_the_same_setting() {
        for (name, text) in [
            ("a.yaml", "storage:\n  type: memory # for now\n"),
            ("config", "storage: {type: 'memory'}"),
            ("a.json", r#"{"storage": {"type": "memory"}}"#),
            ("a.toml", "[storage]\ntype = \"memory\" # for now\n"),
            ("a.ini", "; type = s3\r\n[storage]\r\ntype=memory\r\n"),
            ("a.properties", "#storage.type=s3\nstorage.type=memory\n"),
            ("a.yaml", "storage: [{name: type, value: memory}]"),
        ] {
            assert_eq!(settings(name, text), ["storage.type=memory"], "{text}");
        }
    }

    #[test]
    fn a_script_has_no_settings_and_a_template_may_hide_some() {
        assert_eq!(settings("start.sh", "STORAGE=local"), [""; 0]);
        assert!(parse("a.yaml", "a: b\n{{ if .X }}\nc: d").is_malformed);
    }
}
