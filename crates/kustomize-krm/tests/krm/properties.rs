//! Random edits of random data in random layouts, judged by another YAML reader.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_yaml::Value;
use yaml_layouts::{Form, comments, read, seeded, write};

use crate::parse;

fn data() -> impl Strategy<Value = Value> {
    let texts = [
        "word",
        "on",
        "a: b # c",
        "",
        "é'\"",
        "one\n# two\n",
        "one\ntwo",
        "1.0",
    ];
    let leaf = prop_oneof![
        Just(Value::Null),
        (0..3).prop_map(Value::from),
        select(texts.to_vec()).prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        let key = select(vec!["alpha", "beta", "gamma", "yes"]).prop_map(Value::from);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..4)
                .prop_map(|e| Value::Mapping(e.into_iter().collect())),
        ]
    })
}

fn object(name: &str, spec: &[Value]) -> Value {
    let head = format!("{{apiVersion: v1, kind: Thing, metadata: {{name: {name}}}}}");
    let mut object: Value = serde_yaml::from_str(&head).unwrap();
    // The first part comes twice, which gives the writer something to alias.
    let parts = spec.iter().chain(spec.first());
    for (key, part) in ["first", "second", "third"].into_iter().zip(parts) {
        object[key] = part.clone();
    }
    object
}

#[derive(Clone, Debug)]
enum Change {
    Set(Value),
    Insert(Value),
    Remove,
}

fn change_at(value: &mut Value, route: &[Index], change: &Change) {
    let Some((index, rest)) = route.split_first() else {
        return;
    };
    let new_key = Value::from(format!("new{}", route.len()));
    match (value, change, rest.is_empty()) {
        (Value::Sequence(items), Change::Insert(new), true) => {
            items.insert(index.index(items.len() + 1), new.clone());
        }
        (Value::Mapping(mapping), Change::Insert(new), true) => {
            let mut entries: Vec<_> = std::mem::take(mapping).into_iter().collect();
            entries.insert(index.index(entries.len() + 1), (new_key, new.clone()));
            mapping.extend(entries);
        }
        (Value::Sequence(items), Change::Remove, true) if !items.is_empty() => {
            _ = items.remove(index.index(items.len()));
        }
        (Value::Mapping(mapping), Change::Remove, true) if !mapping.is_empty() => {
            let key = mapping.keys().nth(index.index(mapping.len())).cloned();
            mapping.shift_remove(key.unwrap());
        }
        (Value::Sequence(items), _, false) if !items.is_empty() => {
            change_at(index.get_mut(items), rest, change);
        }
        (Value::Mapping(mapping), _, false) if !mapping.is_empty() => {
            let position = index.index(mapping.len());
            change_at(mapping.values_mut().nth(position).unwrap(), rest, change);
        }
        (value, Change::Set(new) | Change::Insert(new), _) => *value = new.clone(),
        (_, Change::Remove, _) => {}
    }
}

#[derive(Clone, Debug)]
struct Case {
    spec: Vec<Value>,
    changes: Vec<(usize, Vec<Index>, Change)>,
    is_removed: bool,
    gains_sibling: bool,
}

fn case() -> impl Strategy<Value = Case> {
    let change = prop_oneof![
        data().prop_map(Change::Set),
        data().prop_map(Change::Insert),
        Just(Change::Remove)
    ];
    let change = (
        0..3usize,
        prop::collection::vec(any::<Index>(), 1..4),
        change,
    );
    let odds = prop::bool::weighted;
    (
        prop::collection::vec(data(), 2),
        prop::collection::vec(change, 0..4),
        odds(0.15),
        odds(0.2),
    )
        .prop_map(|(spec, changes, is_removed, gains_sibling)| Case {
            spec,
            changes,
            is_removed,
            gains_sibling,
        })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn edits_mean_what_was_asked_and_lose_no_comment(
        cases in prop::collection::vec(case(), 1..4),
        form in select(Form::ALL),
        seed: u64,
    ) {
        let objects: Vec<_> = cases.iter().enumerate().map(|(i, case)| object(&format!("thing{i}"), &case.spec)).collect();
        let text = write(&objects, form, seed);
        prop_assert_eq!(&read(&text), &objects, "the generator is wrong:\n{}", text);

        let manifests = parse(&text);
        let (mut edits, mut expected) = (Vec::new(), Vec::new());
        let convert = |value: &Value| serde_yaml::from_value(value.clone()).unwrap();
        for ((resource, case), mut object) in manifests.resources().zip(&cases).zip(objects) {
            prop_assert_eq!(resource.value(), convert(&object));
            for (part, route, change) in &case.changes {
                change_at(&mut object[["first", "second", "third"][*part]], route, change);
            }
            if case.is_removed {
                edits.push(resource.remove().unwrap());
            } else {
                let edit = resource.replace(convert(&object));
                prop_assert!(edit.is_ok(), "{:?} for {:?} in:\n{}", edit, object, text);
                edits.push(edit.unwrap());
                expected.push(object);
            }
            if case.gains_sibling {
                expected.push(self::object("sibling", &case.spec));
                edits.push(resource.add_beside(convert(expected.last().unwrap())).unwrap());
            }
        }
        let output = manifests.render(edits, []);
        prop_assert!(output.is_ok(), "{:?} for {:?} in:\n{}", output, expected, text);
        let output = output.unwrap().remove(0);

        // A sibling goes first if nothing may follow the last resource.
        let in_any_order = |mut objects: Vec<Value>| {
            objects.sort_by_key(|object| object["metadata"]["name"].as_str().map(str::to_owned));
            objects
        };
        prop_assert_eq!(in_any_order(read(&output)), in_any_order(expected), "from:\n{}\nto:\n{}", text, output);
        if cases.iter().all(|case| !case.is_removed) {
            prop_assert_eq!(comments(&output), comments(&text), "from:\n{}\nto:\n{}", text, output);
        }
        if text.contains('\r') {
            prop_assert!(!output.replace("\r\n", "").contains('\n'), "{:?}", output);
        }
        if form == Form::Json {
            let json = serde_json::from_str::<serde_json::Value>(output.trim_start_matches('\u{feff}'));
            prop_assert!(json.is_ok(), "{}", output);
        }
    }

    #[test]
    fn damaged_text_never_panics(case in case(), seed: u64, cuts in prop::collection::vec((any::<Index>(), "[-:,#&*!|>?{}\\[\\]'\" \t\r\n\u{feff}]{0,2}"), 1..4)) {
        let mut chars: Vec<char> = write(&[object("thing", &case.spec)], Form::Stream, seed).chars().collect();
        for (at, insert) in cuts {
            let at = at.index(chars.len());
            chars.splice(at..=at, insert.chars());
        }
        let text: String = chars.into_iter().collect();
        let Ok(manifests) = kustomize_krm::Manifests::parse([kustomize_krm::Source::new(&text)]) else {
            return Ok(());
        };
        for resource in manifests.resources() {
            let mut target = serde_yaml::to_value(resource.value()).unwrap();
            for (_, route, change) in &case.changes {
                change_at(&mut target, route, change);
            }
            let target: kustomize_krm::Value = serde_yaml::from_value(target).unwrap();
            let (Ok(edit), true) = (resource.replace(target.clone()), target.get("kind") == resource.value().get("kind")) else { continue };
            let output = manifests.render([edit], []).unwrap().remove(0);
            let again = kustomize_krm::Manifests::parse([kustomize_krm::Source::new(&output)]);
            prop_assert!(again.is_ok(), "from:\n{}\nto:\n{}", text, output);
        }
    }
}
