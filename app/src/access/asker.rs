//! Who is asking, and of which file. It all lives in the URL, so a question can be pasted into a ticket.

use leptos::prelude::*;
use leptos::task::spawn_local;
use queuewright_core::workbench::{Asker, Config, Remark, Scheduler, Tone};

use crate::protocol::Link;
use crate::state::{Draft, Place, Session};
use crate::widgets::{chips, segmented, suggesting_field};
use crate::{api, browser};

/// Lets the admin finish a name before the ResourceManager is asked about it.
const LOOKUP_DELAY_MILLIS: i32 = 300;

/// The groups, or why they could not be had.
type Lookup = Result<Vec<String>, String>;

#[derive(Clone, Copy)]
pub struct Asking {
    draft: Draft,
    place: Place,
    /// The user last looked up, with the ResourceManager's answer.
    looked_up: RwSignal<Option<(String, Lookup)>>,
}

impl Asking {
    pub fn new() -> Self {
        let (place, session): (Place, Session) = (expect_context(), expect_context());
        let asking = Self { draft: expect_context(), place, looked_up: RwSignal::new(None) };
        let wanted = Memo::new(move |_| {
            asking.user().filter(|_| {
                session.scheduler() == Scheduler::Yarn && matches!(session.status.read().link, Link::Active { .. })
            })
        });
        Effect::new(move |_| {
            let user = wanted.get()?;
            let is_still_wanted = move |user: &String| wanted.try_get_untracked().flatten().as_ref() == Some(user);
            spawn_local(async move {
                browser::sleep(LOOKUP_DELAY_MILLIS).await;
                if is_still_wanted(&user) {
                    let groups = api::groups(user.clone()).await.map_err(|refusal| refusal.0).transpose();
                    _ = is_still_wanted(&user).then(|| asking.looked_up.set(groups.map(|groups| (user, groups))));
                }
            });
            Some(())
        });
        asking
    }

    fn user(self) -> Option<String> {
        self.place.param("user").map(|user| user.trim().to_owned()).filter(|user| !user.is_empty())
    }

    fn reported_groups(self) -> Option<Lookup> {
        self.looked_up.get().filter(|(user, _)| Some(user) == self.user().as_ref()).map(|(_, groups)| groups)
    }

    /// Those in the URL, or else those that the ResourceManager reports.
    fn groups(self) -> Vec<String> {
        match self.place.param("groups") {
            Some(given) => given.split(',').filter(|group| !group.is_empty()).map(String::from).collect(),
            None => self.reported_groups().and_then(Result::ok).unwrap_or_default(),
        }
    }

    pub fn asker(self) -> Option<Asker> {
        Some(Asker {
            user: self.user()?,
            groups: self.groups(),
            real_user: self.place.param("proxy").filter(|proxy| !proxy.is_empty()),
        })
    }

    pub fn groups_remark(self) -> Option<Remark> {
        let Some(reported) = self.reported_groups() else {
            let text = "No groups are given, and a group may admit this user.".into();
            return self.groups().is_empty().then_some(Remark { tone: Tone::Info, text });
        };
        let (tone, text) = match reported {
            Ok(groups) if groups == self.groups() => {
                (Tone::Fine, "The groups are the ones the ResourceManager reports.".into())
            }
            Ok(groups) if groups.is_empty() => {
                (Tone::Info, "The ResourceManager reports no groups for this user.".into())
            }
            Ok(groups) => (Tone::Caution, format!("The ResourceManager reports other groups: {}.", groups.join(", "))),
            Err(reason) => (Tone::Caution, format!("The groups could not be looked up. {reason}")),
        };
        Some(Remark { tone, text })
    }

    pub fn is_live(self) -> bool {
        self.place.param("file").as_deref() == Some("live")
    }

    /// The file that was asked about.
    pub fn with_config<T>(self, read: impl FnOnce(&Config) -> T) -> Option<T> {
        if self.is_live() { self.draft.with_base(read) } else { self.draft.with_config(read) }
    }

    pub fn with_other<T>(self, read: impl FnOnce(&Config) -> T) -> Option<T> {
        if self.is_live() { self.draft.with_config(read) } else { self.draft.with_base(read) }
    }

    pub fn param_field(self, name: &'static str, label: &'static str, suggestions: Vec<String>) -> AnyView {
        let place = self.place;
        let typed = Callback::new(move |text: String| {
            // Another user has other groups, if the ResourceManager can say which.
            let forgets_groups = name == "user" && self.looked_up.read_untracked().is_some();
            place.set_params(&[(name, Some(&*text)), ("groups", None)][..1 + usize::from(forgets_groups)]);
        });
        let text = Signal::derive(move || place.param(name).unwrap_or_default());
        view! { <div class=format!("question-{name}")>{suggesting_field(text, typed, label, suggestions)}</div> }
            .into_any()
    }

    /// The user, the groups and the proxy.
    pub fn fields(self) -> AnyView {
        let store = move |groups: Vec<String>| {
            self.place.set_params(&[("groups", Some(&groups.join(",")))]);
            Ok(())
        };
        let add = Callback::new(move |added: Vec<String>| {
            let mut groups = untrack(|| self.groups());
            added.into_iter().for_each(|group| groups.extend((!groups.contains(&group)).then_some(group)));
            store(groups)
        });
        let remove = Callback::new(move |name: String| {
            store(untrack(|| self.groups()).into_iter().filter(|group| *group != name).collect())
        });
        view! {
            {self.param_field("user", "User", Vec::new())}
            <span>"in"</span>
            <div class="question-groups">{chips("Groups".into(), "Add a group", Signal::derive(move || self.groups()), add, remove)}</div>
            {(expect_context::<Scheduler>() == Scheduler::Yarn).then(|| self.param_field("proxy", "Through a proxy", Vec::new()))}
        }
        .into_any()
    }

    /// Live or draft, and a button that copies the question's link.
    pub fn side_and_link(self) -> AnyView {
        let choose = Callback::new(move |side| self.place.set_params(&[("file", (side == 0).then_some("live"))]));
        let copied = RwSignal::new(None);
        let copy = move |_| {
            // The reader has another draft, and may have no ResourceManager to ask for groups.
            let (groups, is_live) = untrack(|| (self.groups().join(","), self.is_live() || !self.draft.is_dirty.get()));
            self.place.set_params(&[("groups", Some(&groups)), ("file", is_live.then_some("live"))]);
            let url = window().location().href().unwrap_or_default();
            spawn_local(async move { _ = copied.try_set(Some(browser::copy(&url).await)) });
        };
        let label = move || match copied.get() {
            None => "Copy link",
            Some(true) => "Copied",
            Some(false) => "Copy the address bar",
        };
        view! {
            <div class="push">{segmented("Answer for".into(), &["Live", "Draft"], Signal::derive(move || usize::from(!self.is_live())), choose)}</div>
            <button class="button" on:click=copy on:blur=move |_| _ = copied.try_set(None)>{label}</button>
        }
        .into_any()
    }
}
