//! What a process is told at its start: flags, variables and the settings in its config files.

use std::borrow::Cow;
use std::fmt;

/// The value of a variable or setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Plain(String),
    /// From a Secret in the input. It is evidence, and is never shown or written.
    Secret(String),
    /// From the downward API, such as the pod's name or address.
    OfThePod,
    /// It comes from an optional key that its ConfigMap lacks.
    Unset,
    Unseen,
}

impl Content {
    pub(crate) fn seen(&self) -> Option<&str> {
        match self {
            Self::Plain(text) | Self::Secret(text) => Some(text),
            Self::OfThePod | Self::Unset | Self::Unseen => None,
        }
    }
}

/// A flag, a variable, or a setting in a config file.
pub(crate) struct Parameter<'p> {
    pub(crate) name: &'p str,
    /// The name in lower case, with only its letters and digits.
    pub(crate) key: Cow<'p, str>,
    pub(super) form: Form<'p>,
    /// `None` for a setting, which no field of the container holds.
    pub(crate) item: Option<Item>,
}

/// An item in one of a container's lists, such as `env` or `args`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) list: &'static str,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form<'p> {
    Setting(&'p Content),
    Variable(&'p Content),
    /// `--name=value`
    Flag(&'p str),
    /// `--name`, with the word after it unless that is a flag too.
    BareFlag(Option<&'p str>),
}

impl Form<'_> {
    /// Of two parameters for one purpose, programs let the one of higher precedence win.
    pub(super) fn precedence(self) -> u8 {
        match self {
            Self::Setting(_) => 0,
            Self::Variable(_) => 1,
            Self::Flag(_) | Self::BareFlag(_) => 2,
        }
    }
}

impl<'p> Parameter<'p> {
    pub(super) fn new(name: &'p str, form: Form<'p>, item: Option<Item>) -> Self {
        Self {
            name,
            key: key_of(name).into(),
            form,
            item,
        }
    }

    /// `None` unless `word` is a flag. `next` is the word after it.
    pub(super) fn flag(word: &'p str, next: Option<&'p str>, item: Option<Item>) -> Option<Self> {
        word.starts_with('-').then_some(())?;
        let (name, form) = match word.split_once('=') {
            Some((name, value)) => (name, Form::Flag(value)),
            None => (
                word,
                Form::BareFlag(next.filter(|next| !next.starts_with('-'))),
            ),
        };
        Some(Self::new(name, form, item))
    }

    pub(crate) fn value(&self) -> Option<&'p str> {
        match self.form {
            Form::Flag(value) => Some(value),
            Form::BareFlag(next) => next,
            Form::Variable(content) | Form::Setting(content) => content.seen(),
        }
    }

    /// The value, unless it is from a Secret. Only this may lead to what is shown or written.
    pub(crate) fn plain_value(&self) -> Option<&'p str> {
        match self.form {
            Form::Variable(Content::Secret(_)) | Form::Setting(Content::Secret(_)) => None,
            _ => self.value(),
        }
    }

    /// Its value as a boolean. A flag with no value is true.
    pub(crate) fn boolean(&self) -> Option<bool> {
        let stated = self.value().and_then(boolean);
        stated.or(matches!(self.form, Form::BareFlag(_)).then_some(true))
    }

    pub(crate) fn is_set(&self) -> bool {
        !matches!(self.form, Form::Variable(Content::Unset))
    }

    pub(crate) fn is_in_a_file(&self) -> bool {
        matches!(self.form, Form::Setting(_))
    }

    pub(crate) fn ends_with_any(&self, endings: &[String]) -> bool {
        endings.iter().any(|ending| self.key.ends_with(ending))
    }

    /// As `Display`, with its value if that is a plain boolean, which can be no password.
    pub(crate) fn with_boolean(&self) -> String {
        match self.plain_value().filter(|value| boolean(value).is_some()) {
            Some(value) if self.is_in_a_file() => format!("`{}: {value}`", self.name),
            Some(value) => format!("`{}={value}`", self.name),
            None => self.to_string(),
        }
    }
}

/// Its name, as a report may show it.
impl fmt::Display for Parameter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            // The keys of a file are part of the Secret's value.
            Form::Setting(Content::Secret(_)) => f.write_str("a setting in a Secret"),
            _ => write!(f, "`{}`", self.name),
        }
    }
}

pub(super) fn key_of(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

fn boolean(text: &str) -> Option<bool> {
    let text = text.trim().trim_matches(['"', '\'']);
    let is_among = |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_among(["true", "t", "1", "yes", "on"]) {
        Some(true)
    } else {
        is_among(["false", "f", "0", "no", "off"]).then_some(false)
    }
}
