//! What gives away software that nobody listed: signs of state, and of a scheduler.
//! A fact names a flag or variable but never its value, which may be a password.

use super::Bearing::Doubtful;
use super::Evidence;
use crate::inventory::{Content, Form, Parameter, Process, Workload};
use crate::software::{Image, SIGNS};

pub(super) fn of_state<'m>(
    process: &Process<'_, '_>,
    parameters: &[Parameter<'_>],
    workload: &Workload<'_>,
) -> Option<Evidence<'m>> {
    let sign = |fact: String, field| Some(Evidence::new(Doubtful, fact, field));
    let in_container = |list, index| process.field.clone().key(list).index(index);
    let count = || workload.scale().floor.to_string();
    let setting = parameters.iter().find_map(|parameter| {
        let (name, value) = (parameter.name, parameter.value().unwrap_or_default());
        let is_set = !matches!(parameter.form, Form::Variable(Content::Unset));
        let fact = if parameter.ends_with_any(&SIGNS.member_counts) && value == count() {
            format!("`{name}` repeats its count, so its members may be shards or peers")
        } else if parameter.ends_with_any(&SIGNS.member_lists) && is_set {
            format!("`{name}` lists the members of a cluster")
        } else if parameter.ends_with_any(&SIGNS.data_settings) && is_set {
            format!("`{name}` gives it data of its own, which a second copy would not share")
        } else if parameter.ends_with_any(&SIGNS.store_settings)
            && SIGNS.local_stores.contains(&value.to_lowercase())
        {
            format!("`{name}` keeps its data in the pod, where a second copy would not see it")
        } else {
            let value = value.to_lowercase();
            SIGNS
                .embedded_databases
                .iter()
                .find(|database| value.contains(*database))?;
            format!("`{name}` names an embedded database, which a second copy would not share")
        };
        sign(fact, parameter.field.clone())
    });
    let directory = || {
        let is_data = |path: &str| {
            SIGNS
                .data_directories
                .iter()
                .any(|data| std::path::Path::new(path).starts_with(data))
        };
        let mut mounts = process.container.volume_mounts.iter().enumerate();
        let (index, mount) = mounts.find(|(_, mount)| {
            workload.pod.holds_data(mount) && is_data(&mount.path) && !mount.path.contains("conf")
        })?;
        sign(
            format!("it keeps a datastore's files in `{}`", mount.path),
            in_container("volumeMounts", index),
        )
    };
    let port = || {
        let mut ports = process.container.ports.iter().enumerate();
        ports.find_map(|(index, port)| {
            let number = port
                .number
                .as_ref()?
                .judged()
                .filter(|n| SIGNS.datastore_ports.contains(n))?;
            (!SIGNS.is_side_name(&port.name)).then_some(())?;
            sign(
                format!("it listens on {number}, a datastore's port"),
                in_container("ports", index),
            )
        })
    };
    setting.or_else(directory).or_else(port)
}

pub(super) fn of_a_collector<'m>(process: &Process<'_, '_>) -> Option<Evidence<'m>> {
    let section = process.mounted_files().find_map(|file| {
        let has = |section: &&String| {
            file.lines().any(|line| {
                line.trim_start()
                    .strip_prefix(*section)
                    .is_some_and(|rest| rest.starts_with(':'))
            })
        };
        SIGNS.collector_sections.iter().find(has)
    })?;
    let fact =
        format!("its config has `{section}`, and two copies would each collect the same data");
    Some(Evidence::new(Doubtful, fact, process.field.clone()))
}

pub(super) fn of_a_scheduler<'m>(
    process: &Process<'_, '_>,
    parameters: &[Parameter<'_>],
    workload: &Workload<'_>,
) -> Option<Evidence<'m>> {
    let sign = |seen: String, field| {
        let fact = format!("it looks like a scheduler ({seen}), and two would run each job twice");
        Evidence::new(Doubtful, fact, field)
    };
    let command = process
        .words
        .iter()
        .enumerate()
        .find_map(|(position, word)| {
            let program = word.text.rsplit('/').next()?;
            let program = program
                .strip_suffix(".py")
                .or(program.strip_suffix(".js"))
                .unwrap_or(program);
            // `--queue scheduler` names something else.
            let before = position
                .checked_sub(1)
                .and_then(|before| process.words.get(before));
            let is_a_value = !program.starts_with('-')
                && before.is_some_and(|w| {
                    w.text.starts_with("--") && !w.text.contains('=') && w.text != "--"
                });
            (SIGNS
                .scheduler_commands
                .iter()
                .any(|known| known == program)
                && !is_a_value
                && !word.text.contains('='))
            .then(|| sign(format!("`{program}`"), process.field_of(word)))
        });
    let schedule = || {
        let is_schedule = |p: &&Parameter<'_>| {
            SIGNS
                .schedule_settings
                .iter()
                .any(|part| p.key.contains(part))
        };
        let set = parameters
            .iter()
            .filter(is_schedule)
            .find(|p| p.value().is_some_and(|value| is_crontab(value, process)))?;
        Some(sign(
            format!("`{}` is a schedule", set.name),
            set.field.clone(),
        ))
    };
    let name = || {
        let names = [
            workload.resource.name(),
            &process.container.name,
            Image::new(&process.container.image).name(),
        ];
        // `scheduler-api` is an API, so of what serves requests only the last word counts.
        let counted = if workload.services.is_empty() {
            usize::MAX
        } else {
            1
        };
        let mut words = names
            .into_iter()
            .flat_map(|name| name.rsplit(['-', '_', '.']).take(counted));
        let word = words.find(|word| SIGNS.scheduler_names.iter().any(|known| known == word))?;
        Some(sign(format!("it is named `{word}`"), process.field.clone()))
    };
    command.or_else(schedule).or_else(name)
}

/// Of a flag's value only the first field is at hand, since words are split at spaces.
fn is_crontab(value: &str, process: &Process<'_, '_>) -> bool {
    let is_field = |field: &str| {
        field
            .chars()
            .all(|c| c.is_ascii_digit() || "*/,-?".contains(c))
    };
    let has_stars = || value.contains('*') || process.words.iter().any(|word| word.text == "*");
    value.starts_with('@') || (value.split_whitespace().next().is_some_and(is_field) && has_stars())
}
