//! Leader election, as a flag, a variable, a config file or a chart's value switches it.

use super::{ConfigEntry, Content, Form, Parameter, SIGNS, words};

/// The most cautious comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Election {
    /// It has a switch that nothing sets, so the software's default holds.
    Unset,
    On,
    Unseen,
    Off,
}

impl Election {
    /// The switch that decides: a flag, else a variable, else a setting. A repeated flag's last
    /// value counts. Of equals that disagree it is the most cautious, in whatever order they stand.
    pub(crate) fn decide<'a, 'p>(
        parameters: &'a [Parameter<'p>],
    ) -> Option<(Self, &'a Parameter<'p>)> {
        let mut switches = Vec::<(Self, &Parameter<'_>)>::new();
        for parameter in parameters {
            if let Some(state) = Self::of(parameter) {
                switches.retain(|(_, own)| own.is_in_a_file() || own.name != parameter.name);
                switches.push((state, parameter));
            }
        }
        switches.into_iter().max_by_key(|(state, parameter)| {
            (*state != Self::Unset, parameter.form.precedence(), *state)
        })
    }

    /// `None` unless the parameter is a switch.
    pub(crate) fn of(parameter: &Parameter<'_>) -> Option<Self> {
        let is_inverse = parameter.ends_with_any(&SIGNS.inverse_election_switches);
        (is_inverse || parameter.ends_with_any(&SIGNS.election_switches)).then_some(())?;
        Some(match (parameter.boolean(), parameter.form) {
            (Some(is_set), _) if is_set == is_inverse => Self::Off,
            (Some(_), _) => Self::On,
            (None, Form::Variable(Content::Unset)) => Self::Unset,
            (None, _) if parameter.value() == Some(ConfigEntry::EMPTY_SECTION) => Self::Off,
            (None, _) => Self::Unseen,
        })
    }
}

/// Whether a role, lock or ConfigMap of this name is for an election.
pub(crate) fn names_an_election(name: &str) -> bool {
    (words(name).iter()).any(|word| SIGNS.election_words.contains(word))
}
