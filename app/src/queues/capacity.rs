//! The Capacity tab: the queue's own share and state, and its children's shares together.

use leptos::prelude::*;
use queuewright_core::workbench::yarn::Config;
use queuewright_core::workbench::{Capacity, Edit, QueueId, Row, State, count, number};

use super::amounts::{amounts_section, percent};
use super::dialogs::{Dialogs, Task};
use crate::state::{Draft, Page, Place};
use crate::widgets::{Stored, button, field_id, findings_at, findings_but, icon, paged, segmented, short_input};

pub fn tab(path: String, dialogs: Dialogs) -> AnyView {
    let path = StoredValue::new(path);
    view! { {own_share(path)} {children(path, dialogs)} {amounts_section(path)} }.into_any()
}

fn row_of(draft: Draft, path: StoredValue<String>) -> Memo<Row> {
    Memo::new(move |_| {
        draft
            .with_yarn_queue(&path.read_value(), |_, id| id)
            .and_then(|id| draft.rows.read().get(id).cloned())
            .unwrap_or_default()
    })
}

/// The field for `capacity` or `maximum-capacity`.
fn share_input(queue: &str, field: &str, label: String) -> AnyView {
    let stored = Stored::of(Config::key(queue, field));
    let unit =
        Signal::derive(
            move || if Capacity::parse(stored.value.read().as_deref()).percent().is_some() { "%" } else { "" },
        );
    short_input(stored, label, Signal::stored(if field == "capacity" { "0" } else { "100" }.to_owned()), unit, &[])
}

fn own_share(path: StoredValue<String>) -> AnyView {
    let (draft, place): (Draft, Place) = (expect_context(), expect_context());
    let queue = path.get_value();
    let parent = draft
        .with_yarn_queue(&queue, |config, id| Some(config.tree[config.tree[id].parent?].path.to_string()))
        .flatten();
    let row = row_of(draft, path);
    let capacity = match parent {
        Some(_) => share_input(&queue, "capacity", "Capacity".into()),
        None => view! { <span class="field field-number is-locked">"100 %"</span> }.into_any(),
    };
    let siblings = parent.as_ref().map(|parent| {
        view! { <a class="small push" href=place.url(Page::Queues, &[("queue", parent), ("tab", "capacity")])>{if draft.is_frozen { "See" } else { "Edit" }}" with its siblings"</a> }
    });
    let keys = ["capacity", "maximum-capacity", "state"].map(|field| Config::key(&queue, field));
    let keys = keys.into_iter().chain(parent.map(|parent| Config::key(&parent, "queues"))).collect();
    view! {
        <section class="section stack">
            <div class="section-head"><h3>"This queue"</h3>{siblings}</div>
            <dl class="stats">
                <div><dt>"Capacity"</dt><dd>{capacity}</dd><dd>{move || percent(row.read().guaranteed_share) + " of the cluster"}</dd></div>
                <div>
                    <dt>"Maximum"</dt>
                    <dd>{share_input(&queue, "maximum-capacity", "Maximum".into())}</dd>
                    <dd>{move || percent(row.read().maximum_share) + " of the cluster"}</dd>
                </div>
                <div><dt>"State"</dt>{state(path)}</div>
            </dl>
            {findings_at(keys)}
        </section>
    }
    .into_any()
}

fn state(path: StoredValue<String>) -> AnyView {
    let draft: Draft = expect_context();
    let is_stopped = Signal::derive(move || {
        usize::from(draft.with_yarn_queue(&path.read_value(), Config::state) == Some(State::Stopped))
    });
    let choose = Callback::new(move |choice| {
        let queue = path.get_value();
        draft.edit(&[if choice == 0 { Edit::Start { queue, all: false } } else { Edit::Stop { queue } }]);
    });
    // Stopped in the draft, or still stopped in the ResourceManager with no key that would start it.
    let stopped_within = Memo::new(move |_| {
        let stays_stopped = |config: &Config, id: QueueId| match config.own_state(id) {
            Some(own) => own == State::Stopped,
            None => config.live_state(id).is_some_and(|live| live != State::Running),
        };
        let within = |config: &Config, id| config.tree.subtree(id).filter(|&id| stays_stopped(config, id)).count();
        draft.with_yarn_queue(&path.read_value(), within).filter(|_| is_stopped.get() == 0).unwrap_or(0)
    });
    let start_all = move || {
        let start = move || draft.edit(&[Edit::Start { queue: path.get_value(), all: true }]);
        (stopped_within.get() > 0)
            .then(|| button("link", format!("Start {}", count(stopped_within.get(), "stopped queue")), start))
    };
    view! {
        <dd id=field_id(&Config::key(&path.read_value(), "state")) tabindex="-1">{segmented("State".into(), &["Running", "Stopped"], is_stopped, choose)}</dd>
        <dd>{start_all}</dd>
    }
    .into_any()
}

fn children(path: StoredValue<String>, dialogs: Dialogs) -> AnyView {
    let draft: Draft = expect_context();
    let paths = Memo::new(move |_| {
        let list = |config: &Config, id: QueueId| {
            config.tree[id].children.iter().map(|&child| config.tree[child].path.to_string()).collect::<Vec<_>>()
        };
        draft.with_yarn_queue(&path.read_value(), list).unwrap_or_default()
    });
    let has_children = Memo::new(move |_| !paths.read().is_empty());
    let total =
        Memo::new(move |_| draft.with_yarn_queue(&path.read_value(), |config, id| config.children_total(id, ""))?);
    let fit = move || Edit::FitChildren { queue: path.get_value(), label: String::new() };
    let footer = move || {
        total.get().map(|total| {
            let (mark, remark) = match number((100.0 - total.percent).abs(), 4) {
                _ if total.is_whole => ("check ok", "Nothing left to assign".into()),
                gap if total.percent < 100.0 => ("error danger", format!("{gap}% left")),
                gap => ("error danger", format!("{gap}% over")),
            };
            view! {
                <tr>
                    <th scope="row">"Total"</th>
                    <td class="number"><output>{number(total.percent, 4)}" %"</output></td>
                    <td colspan="2" class=if total.is_whole { "muted small" } else { "danger" }>{icon(mark)}" "{remark}</td>
                </tr>
            }
        })
    };
    let table = move || {
        let (shown, more) = paged(Signal::derive(move || paths.read().len()));
        view! {
            {stacked_bar(path)}
            <table class="table table-flush siblings" id=field_id(&Config::key(&path.read_value(), "queues")) tabindex="-1">
                <thead><tr><th>"Queue"</th><th>"Capacity"</th><th>"Maximum"</th><th class="number">"Of the cluster"</th></tr></thead>
                <tbody>
                    <For each=move || { paths.read().iter().take(shown.get()).cloned().collect::<Vec<_>>() } key=String::clone children=child_row />
                </tbody>
                <tfoot>{footer}</tfoot>
            </table>
            {more}
        }
    };
    view! {
        <section class="section stack">
            <h3>"Children"</h3>
            {move || if has_children.get() { untrack(table).into_any() } else { view! { <p class="muted">"The file lists none."</p> }.into_any() }}
            <div class="row">
                <button class="button" on:click=move |_| dialogs.open(Task::Add, path.get_value())>{icon("plus")}"Add child"</button>
                <button class="button" hidden=move || total.read().is_none() disabled=move || total.get().is_none_or(|total| total.is_whole) on:click=move |_| draft.edit(&[fit()])>
                    "Fit to 100%"
                </button>
            </div>
            {move || {
                let keys = paths.read().iter().take(200).flat_map(|child| ["capacity", "maximum-capacity"].map(|field| Config::key(child, field))).collect::<Vec<_>>();
                findings_but([vec![Config::key(&path.read_value(), "queues")], keys].concat(), Some(fit()))
            }}
        </section>
    }
    .into_any()
}

fn child_row(path: String) -> AnyView {
    let (draft, place): (Draft, Place) = (expect_context(), expect_context());
    let row = row_of(draft, StoredValue::new(path.clone()));
    let name = row.read_untracked().name.clone();
    view! {
        <tr>
            <th scope="row" class="cut">
                <a class="plain" href=place.url(Page::Queues, &[("queue", &path)])>{name.clone()}</a>
                " "
                {move || row.read().changed.then(|| icon("edit accent"))}
            </th>
            <td>{share_input(&path, "capacity", format!("Capacity of {name}"))}</td>
            <td>{share_input(&path, "maximum-capacity", format!("Maximum of {name}"))}</td>
            <td class="number">{move || percent(row.read().guaranteed_share)}</td>
        </tr>
    }
    .into_any()
}

/// The children's guarantees, to scale.
fn stacked_bar(path: StoredValue<String>) -> AnyView {
    const MOST_PARTS: usize = 60;
    let draft: Draft = expect_context();
    let parts = move |config: &Config, id: QueueId| {
        let rows = draft.rows.read();
        let whole = rows.get(id)?.guaranteed_share.filter(|&whole| whole > 0.0)?;
        let part = |&child: &QueueId| {
            let row = rows.get(child)?;
            let share = row.guaranteed_share.map(|share| share / whole).filter(|&share| share > 0.0)?;
            Some(
                view! { <span style=format!("--share: {}", percent(Some(share)))><span class="cut">{row.name.clone()}</span><b class="cut">{row.capacity.clone()}</b></span> },
            )
        };
        let children = Some(&config.tree[id].children).filter(|children| children.len() <= MOST_PARTS)?;
        Some(view! { <div class="stacked" aria-hidden="true">{children.iter().filter_map(part).collect_view()}</div> })
    };
    (move || draft.with_yarn_queue(&path.read_value(), parts)).into_any()
}
