//! How `check` reads on a large input, and as a comment on a pull request.

use indoc::indoc;
use pretty_assertions::assert_eq;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{Sandbox, deployment, policy};

fn sized(name: &str) -> String {
    deployment(name) + "        resources: {requests: {cpu: 250m, memory: 256Mi}}\n"
}

fn held(name: &str) -> String {
    deployment(name).replace("  selector:", "  strategy: {type: Recreate}\n  selector:")
}

fn many(count: usize, manifest: fn(&str) -> String, stem: &str) -> String {
    let each = (0..count).map(|number| manifest(&format!("{stem}-{number}")) + "---\n");
    each.collect()
}

#[test]
fn a_workloads_gaps_are_one_diagnostic_after_what_needs_a_person() {
    let sandbox = Sandbox::new()
        .with("a.yaml", deployment("web"))
        .with("b.yaml", held("db"));
    let text = sandbox.run("ha-transform check .").exits(1).stdout;
    let titles = text.lines().filter(|own| own.starts_with(['w', 'i']));
    assert_eq!(
        titles
            .map(|own| own.split(": ").next().unwrap())
            .collect::<Vec<_>>(),
        ["info[held-workload]", "info[assumed-stateless]", "warning"]
    );
    for words in [
        "Deployment web: 4 gaps",
        "= missing-budget: no disruption budget",
        "= fix: set replicas to 2; ",
    ] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_large_input_stays_short_and_names_what_needs_a_person() {
    let input = many(300, deployment, "web") + &many(40, held, "db");
    let check = |more| {
        Sandbox::new()
            .pipe(&input, &format!("ha-transform check{more}"))
            .exits(1)
            .stdout
    };
    let text = check("");
    assert!(text.lines().count() < 160, "{text}");
    assert!(
        (0..40).all(|own| text.contains(&format!("Deployment db-{own}: "))),
        "{text}"
    );
    assert!(
        text.contains("  and 289 more\n") && text.contains("`--all` shows each in full"),
        "{text}"
    );
    assert_eq!(check(" --all").matches("4 gaps").count(), 300);
}

#[test]
fn with_a_previous_checkout_the_comment_has_only_what_changed() {
    let sandbox = Sandbox::new()
        .with("old/db.yaml", held("db"))
        .with("old/web.yaml", sized("web"))
        .with("new/db.yaml", held("db"))
        .with("new/web.yaml", sized("web"));
    let comment = || sandbox.run("ha-transform check --format markdown --previous old new");
    assert!(
        comment()
            .exits(1)
            .stdout
            .contains("fails\n\nNo finding, role or count changes.\n")
    );

    sandbox.write("new/cache.yaml", held("cache"));
    sandbox
        .run("ha-transform render --in-place new")
        .says("this adds 1 replica, which requests 250m of CPU and 256Mi of memory")
        .ok();
    let expected = indoc! {"
        ### ha-transform: the check passes

        New: 1 info. Cured: 5 findings.

        This adds 2 replicas, which request 250m of CPU and 256Mi of memory.

        In all, 3 workloads checked: 2 infos.

        #### New, and needs a person

        | Severity | Resource | Finding | Next step |
        |---|---|---|---|
        | info | `Deployment cache`<br>`new/cache.yaml:7` | `held-workload`: it is left at 1 replica, because its strategy is `Recreate`, which suggests that two copies must not overlap | declare its `role`: service or controller if copies are safe, hold if not |

        #### Roles and counts

        | Workload | Role | Replicas |
        |---|---|---|
        | `Deployment cache` | new: hold | new: 1 |
        | `Deployment web` | service | 1 → 2 |

        #### Cured

        | Resource | Rules |
        |---|---|
        | `Deployment web` | `assumed-stateless` |
        | `Deployment web` | `too-few-replicas`, `missing-spread`, `disruptive-rollout`, `missing-budget` |
    "};
    assert_eq!(comment().ok(), expected);
}

#[test]
fn each_variant_of_a_workload_is_compared_with_its_own_file() {
    let variants = |sandbox: Sandbox, top: &str| {
        sandbox
            .with(&format!("{top}/a/web.yaml"), deployment("web"))
            .with(
                &format!("{top}/b/web.yaml"),
                deployment("web").replace("app: web", "app: other"),
            )
    };
    let messages = variants(variants(Sandbox::new(), "old"), "new").messages("--previous old new");
    assert!(
        !messages.is_empty()
            && messages
                .iter()
                .all(|own| own.starts_with("unreadable-workload")),
        "{messages:#?}"
    );
}

#[test]
fn a_previous_checkout_inside_this_one_is_refused() {
    let sandbox = Sandbox::new()
        .with("web.yaml", deployment("web"))
        .with("old/web.yaml", deployment("web"));
    sandbox
        .with("old/.git", "")
        .run("ha-transform check --previous old .")
        .exits(2)
        .says("check it out elsewhere");
}

#[test]
fn a_policy_that_only_checks_claims_no_cost() {
    let sandbox = Sandbox::new()
        .with("web.yaml", sized("web"))
        .with("ha.yaml", policy("mode: check, failOn: error"));
    assert!(
        !sandbox
            .run("ha-transform render .")
            .exits(0)
            .stderr
            .contains("this adds")
    );
}

#[test]
fn the_comment_fits_githubs_limit_and_keeps_each_table() {
    let input = many(500, deployment, "web") + &many(500, held, "db");
    let text = Sandbox::new()
        .pipe(input, "ha-transform check --format markdown")
        .exits(1)
        .stdout;
    assert!((50_000..65_536).contains(&text.len()), "{}", text.len());
    assert_eq!(
        text.matches("more, which `ha-transform check --all` shows")
            .count(),
        2
    );
    assert!(text.contains("`too-few-replicas`"));
}

#[test]
fn names_stay_text_in_the_comment() {
    for name in [
        "a|b",
        "<img src=x>",
        "`a` *b* [c](d)",
        "a`b",
        "a\\|b`",
        "@all #1 www.example.com :x:",
        "a\n# b",
    ] {
        let quoted = serde_json::to_string(name).unwrap();
        let sandbox = Sandbox::new()
            .with("web.yaml", deployment("web").replacen("web", &quoted, 1))
            .with(
                "ha.yaml",
                policy(&format!(
                    "workloads: [{{target: {{name: x}}, reason: {quoted}, until: 2001-01-01}}]"
                )),
            );
        let text = sandbox
            .run("ha-transform check --format markdown .")
            .exits(1)
            .stdout;
        let (mut shown, mut prose) = (String::new(), String::new());
        for event in Parser::new_ext(&text, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Code(own) => shown.push_str(&own),
                Event::Text(own) => [&mut shown, &mut prose]
                    .into_iter()
                    .for_each(|all| all.push_str(&own)),
                Event::InlineHtml(own) => assert_eq!(&*own, "<br>"),
                Event::Start(Tag::Link { .. } | Tag::Emphasis | Tag::HtmlBlock) => panic!("{text}"),
                _ => {}
            }
        }
        let shown = shown.replace('\u{2060}', "");
        assert!(
            shown.contains(&format!("Deployment {}", name.replace('\n', "\\n"))),
            "{text}"
        );
        assert!(
            ["@all", "#1", "www.e", ":x"]
                .iter()
                .all(|own| !prose.contains(own)),
            "{text}"
        );
    }
}
