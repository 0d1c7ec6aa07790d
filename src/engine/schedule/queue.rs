//! Who does what next.
//!
//! A worker builds a solution and then runs its cases, since staying with one program is cheapest.
//! It takes cases from other workers only when nothing is left to build.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::engine::pool::lock;

pub enum Task {
    Build(usize),
    Run { entry: usize, case: usize },
}

struct State {
    unbuilt: VecDeque<usize>,
    building: usize,
    /// Built entries that have cases left.
    ready: Vec<(usize, VecDeque<usize>)>,
}

pub struct Schedule {
    state: Mutex<State>,
    changed: Condvar,
}

impl Schedule {
    pub fn new(order: Vec<usize>) -> Self {
        Self {
            state: Mutex::new(State { unbuilt: order.into(), building: 0, ready: Vec::new() }),
            changed: Condvar::new(),
        }
    }

    /// `current` is the entry that the worker last worked on. `None` means that all is done.
    pub fn next(&self, current: Option<usize>) -> Option<Task> {
        let mut state = lock(&self.state);
        loop {
            let own = state.ready.iter().position(|ready| Some(ready.0) == current);
            if own.is_none()
                && let Some(entry) = state.unbuilt.pop_front()
            {
                state.building += 1;
                return Some(Task::Build(entry));
            }
            if let Some(index) =
                own.or_else(|| (0..state.ready.len()).max_by_key(|&index| state.ready[index].1.len()))
            {
                let (entry, case) = (state.ready[index].0, state.ready[index].1.pop_front()?);
                if state.ready[index].1.is_empty() {
                    state.ready.swap_remove(index);
                }
                return Some(Task::Run { entry, case });
            }
            if state.building == 0 {
                return None;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Ends a [`Task::Build`], with the cases that are now to be run. The first stays with the caller,
    /// whose sandbox is warm.
    pub fn built(&self, entry: usize, mut cases: VecDeque<usize>) -> Option<Task> {
        let (mut state, first) = (lock(&self.state), cases.pop_front());
        state.building -= 1;
        if !cases.is_empty() {
            state.ready.push((entry, cases));
        }
        self.changed.notify_all();
        first.map(|case| Task::Run { entry, case })
    }
}
