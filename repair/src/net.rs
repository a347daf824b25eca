//! Rebuilds the TOML of an R-TNCES module, and notes each step as an instruction of that method: Cr creates and De deletes.

use cpss_maps::rtnces::{COMPONENTS, CONDITIONS, CONFIGURATIONS, EVENTS, INTERVALS, Module, PLACES, TRANSITIONS};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

use crate::edit::NEW;
use crate::patch;

pub struct Net {
    document: DocumentMut,
    /// As it was before any edit.
    module: Module,
    /// The name of the component that is added, and of its transition.
    added: [String; 2],
    instructions: Vec<String>,
}

/// The loaded places of a space are the module's components, in order.
impl Net {
    pub fn new(text: &str, module: &Module) -> Option<Net> {
        let (document, module) = (text.parse().ok()?, module.clone());
        Some(Net { document, module, added: Default::default(), instructions: Vec::new() })
    }

    pub fn finish(self, text: &mut String) -> Vec<String> {
        if !self.instructions.is_empty() {
            *text = self.document.to_string().replace("\r\n", "\n").replace('\n', patch::line_end(text));
        }
        self.instructions
    }

    /// The name of a component, and its first and last transitions.
    fn names(&self, component: u32) -> [String; 3] {
        let [name, first, last] = match self.module.components.get(component as usize).filter(|_| component != NEW) {
            Some(part) => [&part.name, &part.transitions[0], &part.transitions[part.transitions.len() - 1]],
            None => [&self.added[0], &self.added[1], &self.added[1]],
        };
        [name.clone(), first.clone(), last.clone()]
    }

    fn table(&mut self, name: &str) -> &mut dyn TableLike {
        let item = self.document.entry(name).or_insert_with(toml_edit::table);
        item.as_table_like_mut().expect("the module has been read")
    }

    fn list(&mut self, table: &str, key: &str) -> &mut Array {
        self.table(table).entry(key).or_insert(value(Array::new())).as_array_mut().expect("the module has been read")
    }

    /// In a list with an entry on each line, the new one gets a line too.
    fn push(&mut self, table: &str, key: &str, entry: &str) {
        let list = self.list(table, key);
        let before_last = list.iter().last().and_then(|last| last.decor().prefix()?.as_str());
        let indent = before_last.and_then(|prefix| prefix.rfind('\n').map(|at| prefix[at..].to_owned()));
        match indent {
            Some(indent) => list.push_formatted(toml_edit::Value::from(entry).decorated(indent, "")),
            None => list.push(entry),
        }
    }

    fn take(&mut self, table: &str, key: &str, entry: &str) {
        let list = self.list(table, key);
        let Some(index) = list.iter().position(|other| other.as_str() == Some(entry)) else { return };
        let gone = list.remove(index);
        // What stands before an entry holds the comment of the line above.
        let before = gone.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        match (list.get_mut(index), before.rfind('\n')) {
            (Some(next), _)
                if !next.decor().prefix().and_then(|own| own.as_str()).is_some_and(|own| own.contains('#')) =>
            {
                next.decor_mut().set_prefix(before);
            }
            (Some(next), Some(line)) => {
                let own = next.decor().prefix().and_then(|own| own.as_str()).unwrap_or_default().to_owned();
                next.decor_mut().set_prefix(format!("{}{own}", &before[..line]));
            }
            (None, Some(line)) => {
                let trailing = list.trailing().as_str().unwrap_or_default().to_owned();
                let gap = if trailing.contains('\n') { "" } else { "\n" };
                list.set_trailing(format!("{}{gap}{trailing}", &before[..line]));
            }
            _ => {}
        }
    }

    /// It takes as long as the component `before`.
    pub fn add_component(&mut self, name: &str, before: u32) {
        let fresh = |stem: &str| {
            let mut numbered = (1..).map(|number| format!("{name}_{stem}{number}"));
            numbered.find(|name| !self.module.has_name(name)).unwrap_or_default()
        };
        let (place, transition) = (fresh("p"), fresh("t"));
        let mut component = Table::new();
        component[PLACES] = value(Array::from_iter([&place]));
        component[TRANSITIONS] = value(Array::from_iter([&transition]));
        if let Some(model) = self.module.components.get(before as usize) {
            component[INTERVALS] = value(InlineTable::from_iter([(&transition, Array::from_iter(model.interval))]));
        }
        let is_inline = self.document[COMPONENTS].is_inline_table();
        let item = if is_inline { value(component.into_inline_table()) } else { Item::Table(component) };
        self.table(COMPONENTS).insert(name, item);
        self.instructions.push(format!("Cr({name})"));
        self.added = [name.to_owned(), transition];
    }

    pub fn remove_component(&mut self, component: u32) {
        self.remove_events(|from, to| from == component || to == component);
        let part = self.module.components[component as usize].clone();
        for label in self.module.labels.clone() {
            self.label(&label.name, component, false);
            if part.places.contains(&label.name) {
                let others = label.targets.iter().filter(|(_, target)| *target != component as usize);
                self.instructions.extend(others.map(|(transition, _)| format!("De(cn({}, {transition}))", label.name)));
                self.table(CONDITIONS).remove(&label.name);
            }
        }
        if self.document.contains_key(EVENTS) {
            part.transitions.iter().for_each(|transition| drop(self.table(EVENTS).remove(transition)));
        }
        self.table(COMPONENTS).remove(&part.name);
        self.instructions.push(format!("De({})", part.name));
    }

    pub fn add_event(&mut self, from: u32, to: u32) {
        let ([.., source], [_, target, _]) = (self.names(from), self.names(to));
        self.push(EVENTS, &source, &target);
        self.instructions.push(format!("Cr(ev({source}, {target}))"));
    }

    /// A list that is left empty stays, with its comments.
    pub fn remove_events(&mut self, is_gone: impl Fn(u32, u32) -> bool) {
        for event in std::mem::take(&mut self.module.events) {
            let ([source, target], [from, to]) = (&event.transitions, event.components);
            if is_gone(from as u32, to as u32) {
                self.take(EVENTS, source, target);
                self.instructions.push(format!("De(ev({source}, {target}))"));
            } else {
                self.module.events.push(event);
            }
        }
    }

    /// Returns whether the module has a label of this name.
    pub fn label(&mut self, name: &str, component: u32, value: bool) -> bool {
        let Some(label) = self.module.labels.iter().find(|label| label.name == name).cloned() else { return false };
        let [own_name, first, _] = self.names(component);
        let table = if label.is_configuration { CONFIGURATIONS } else { CONDITIONS };
        if value {
            self.push(table, name, if label.is_configuration { &own_name } else { &first });
            self.instructions.push(format!("Cr(cn({name}, {first}))"));
            return true;
        }
        for (entry, _) in label.targets.iter().filter(|(_, target)| *target == component as usize) {
            if self.table(table).contains_key(name) {
                self.take(table, name, entry);
                self.instructions
                    .push(format!("De(cn({name}, {}))", if label.is_configuration { &first } else { entry }));
            }
        }
        true
    }
}
