//! A parent and its children, as one of the scheduler's checks sees them.

use std::collections::BTreeMap;

use crate::hash::{HashMap, HashSet};
use crate::model::{Finding, Hadoop, Rule};
use crate::yarn::scheduler::{Model, Node, Partition, When};
use crate::yarn::{QueueKind, java};

/// How far a sum of fractions may be from 1, or from 0.
pub const TOLERANCE: f32 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Percent,
    Weight,
    Absolute,
}

impl Form {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Percent => "a percentage",
            Self::Weight => "a weight",
            Self::Absolute => "absolute resources",
        }
    }
}

/// The first use of one form.
pub struct Use<'m> {
    pub form: Form,
    pub node: &'m Node,
    pub label: &'m str,
    pub times: usize,
}

/// The forms that some queues use.
#[derive(Default)]
pub struct Uses<'m> {
    /// By [`Form`].
    pub first: [Option<Use<'m>>; 3],
    /// Absolute resources make the scheduler forget the percentages before them.
    remembers_percent: bool,
}

impl<'m> Uses<'m> {
    fn add(&mut self, model: &Model, node: &'m Node, label: &'m str, own: &Partition) {
        let is_absolute =
            if model.hadoop >= Hadoop::V3_5 { own.capacity.is_bracketed } else { !own.capacity.absolute.is_none() };
        let forms = [
            (Form::Percent, own.capacity.fraction > 0.0),
            (Form::Weight, own.capacity.weight.is_some()),
            (Form::Absolute, is_absolute),
        ];
        for (form, _) in forms.into_iter().filter(|(_, is_used)| *is_used) {
            self.first[form as usize].get_or_insert(Use { form, node, label, times: 0 }).times += 1;
            self.remembers_percent = form == Form::Percent || (self.remembers_percent && form == Form::Weight);
        }
    }

    fn has(&self, form: Form) -> bool {
        self.first[form as usize].is_some()
    }

    pub fn is_seen_as_mixed(&self) -> bool {
        [self.remembers_percent, self.has(Form::Weight), self.has(Form::Absolute)].iter().filter(|seen| **seen).count()
            > 1
    }

    fn form(&self) -> Form {
        [Form::Weight, Form::Absolute].into_iter().find(|&form| self.has(form)).unwrap_or(Form::Percent)
    }
}

pub struct Family<'m> {
    pub parent: &'m Node,
    /// In the order in which they are added up.
    pub children: Vec<&'m Node>,
    /// Those that the parent knows.
    pub labels: Vec<&'m str>,
    pub when: When,
    /// Whether these are live queues that a refresh has updated, rather than new ones built from the file.
    pub is_live: bool,
    pub may_sum_to_zero: bool,
    pub uses: Uses<'m>,
    pub parent_uses: Uses<'m>,
    /// What the scheduler takes the children's form to be, like `parent_form`.
    pub form: Form,
    pub parent_form: Form,
    /// Whether another rule has found a fault that leaves nothing to say here.
    pub is_faulty: bool,
    members: BTreeMap<&'m str, Vec<(&'m Node, &'m Partition)>>,
}

impl<'m> Family<'m> {
    /// Each time that the scheduler checks this parent's children: as the file lists them, and from 3.4 again at a refresh.
    pub fn all_of(model: &'m Model<'m>, parent: &'m Node) -> Vec<Self> {
        let mut families = Vec::new();
        if parent.kind.is_leaf() {
            return families;
        }
        let allows_zero =
            |model: &Model, node| model.hadoop >= Hadoop::V3_4 && model.is_on(node, "allow-zero-capacity-sum");
        if !parent.listed.is_empty() {
            let children = parent.listed.iter().map(|&child| &model.nodes[child]).collect();
            families.push(Self::new(model, parent, children, When::Now, false, allows_zero(model, parent)));
        }
        if model.hadoop <= Hadoop::V3_3 || parent.kind == QueueKind::LegacyAutoCreating {
            return families;
        }
        let kept = model.running.as_ref().and_then(|running| Some((&running.model, running.kept(parent)?.node)));
        let (before, old) =
            kept.and_then(|(before, old)| Some((before, &before.nodes[old?]))).unwrap_or((model, parent));
        let children = model.live_children(parent).into_iter().map(|child| &model.nodes[child]).collect();
        let when = if kept.is_some() { When::Now } else { When::LaterRefresh };
        families.push(Self::new(model, parent, children, when, true, allows_zero(before, old)));
        families
    }

    fn new(
        model: &Model,
        parent: &'m Node,
        children: Vec<&'m Node>,
        when: When,
        is_live: bool,
        may_sum_to_zero: bool,
    ) -> Self {
        let known = |node: &'m Node| {
            node.partitions
                .iter()
                .chain(node.left_over.iter().filter(move |_| is_live))
                .map(|(label, own)| (label.as_str(), own))
        };
        let labels = java::hash_order(known(parent).map(|(label, _)| label).collect(), |label| label);
        let rank: HashMap<&str, usize> = labels.iter().copied().zip(0..).collect();
        let in_order = |node| {
            let mut partitions: Vec<_> = known(node).filter(|(label, _)| rank.contains_key(*label)).collect();
            partitions.sort_by_key(|(label, _)| rank[*label]);
            partitions
        };
        let (mut uses, mut parent_uses, mut members) = (Uses::default(), Uses::default(), BTreeMap::<_, Vec<_>>::new());
        for (label, own) in in_order(parent) {
            parent_uses.add(model, parent, label, own);
        }
        for &child in &children {
            for (label, own) in in_order(child) {
                uses.add(model, child, label, own);
                members.entry(label).or_default().push((child, own));
            }
        }
        let is_sound = |node: &&Node| {
            let is_absolute = model.is_absolute_queue(node);
            node.partitions
                .values()
                .all(|own| !own.is_faulty && (node.parent.is_none() || model.is_absolute(own) == is_absolute))
        };
        let is_faulty = !children.iter().chain([&parent]).all(is_sound);
        Self {
            is_faulty,
            form: if children.is_empty() { Form::Weight } else { uses.form() },
            parent_form: parent_uses.form(),
            parent,
            children,
            labels,
            when,
            is_live,
            may_sum_to_zero,
            uses,
            parent_uses,
            members,
        }
    }

    /// The children that know a label, each with its settings for it.
    pub fn members(&self, label: &str) -> &[(&'m Node, &'m Partition)] {
        self.members.get(label).map_or(&[], Vec::as_slice)
    }

    /// In the scheduler's own arithmetic, where the order matters.
    pub fn sum(&self, label: &str) -> f32 {
        self.members(label).iter().map(|(_, own)| own.capacity.fraction).sum()
    }

    /// The parent's settings for a label.
    pub fn own(&self, label: &str) -> Option<&'m Partition> {
        self.parent.partitions.get(label).or(self.parent.left_over.get(label))
    }

    pub fn own_fraction(&self, label: &str) -> f32 {
        self.own(label).map_or(0.0, |own| own.capacity.fraction)
    }

    /// The children that the parent's list names more than once.
    pub fn repeats(&self, model: &'m Model) -> Vec<&'m str> {
        let (mut seen, mut repeated) = (HashSet::default(), HashSet::default());
        let repeats = self.parent.listed.iter().filter(|&child| !seen.insert(child) && repeated.insert(child));
        repeats.map(|&child| &*model.nodes[child].path).collect()
    }

    pub fn refusal(&self, model: &Model, rule: &Rule, node: &Node, field: &str, message: String) -> Finding {
        model.refusal_of_key(rule, &node.key(model.config, field), self.when, message)
    }
}
