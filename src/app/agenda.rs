//! What has been asked for and is not yet on screen.
//!
//! Requests are answered one by one, each amending the plan that the last one left. Only when none is left is
//! the plan opened, and an opening that a later request has made stale is ignored, not waited for.

use std::collections::VecDeque;

use anyhow::{Error, Result};

use super::{
    job::{Job, Task},
    keys::Action,
    plan::{Answer, Opened, Plan, Request},
    popup::{Popup, Purpose},
};

/// The most answers, and the most openings, that are worked on at once, stale ones included.
const MOST_OUT: u32 = 4;
/// The ticks without a change that each stale opening makes the next wait for, so that a held key starts few.
const LULL: u32 = 4;

#[expect(clippy::large_enum_variant, reason = "there are only ever a few")]
enum Order {
    /// A request; the pop-up that made it; and the lane in focus, unless keys ahead of it may yet move that.
    Ask { request: Request, popup: Option<Popup>, lane: Option<usize> },
    /// A key that must not overtake those before it.
    Act(Action),
}

impl Order {
    fn leaves(&self) -> bool {
        matches!(self, Self::Ask { request, .. } if request.leaves())
    }

    fn adds_lane(&self) -> bool {
        matches!(self, Self::Ask { request, .. } if request.adds_lane())
    }
}

/// What the show is to do now.
pub enum Due {
    Act(Action),
    Show(Box<Plan>, Opened),
    /// Say why something was refused, in the pop-up that asked for it.
    Refuse(Error, Option<Popup>),
    /// Say that the lesson goes no further.
    End,
}

/// Jobs of one kind, of which at most one is still wanted.
#[derive(Default)]
struct Errands {
    out: u32,
    issued: u64,
    wanted: Option<u64>,
}

impl Errands {
    fn has_room(&self) -> bool {
        self.wanted.is_none() && self.out < MOST_OUT
    }

    fn send(&mut self, task: Task) -> Job {
        (self.out, self.issued, self.wanted) = (self.out + 1, self.issued + 1, Some(self.issued + 1));
        Job { task, ticket: self.issued }
    }

    /// Notes that one has come back, and says whether it is still wanted.
    fn receive(&mut self, ticket: u64) -> bool {
        self.out -= 1;
        self.wanted.take_if(|wanted| *wanted == ticket).is_some()
    }
}

#[derive(Default)]
pub struct Agenda {
    /// The first stays here while it is being answered.
    orders: VecDeque<Order>,
    pub plan: Option<Plan>,
    /// The latest pop-up that had a hand in the plan, which gets the error if that will not open.
    cause: Option<Popup>,
    answers: Errands,
    openings: Errands,
    opened: Option<Result<Opened>>,
    /// The ticks since the plan last changed.
    pub ticks: u32,
}

impl Agenda {
    pub fn is_empty(&self) -> bool {
        self.orders.is_empty() && self.plan.is_none()
    }

    /// Whether another scene or beat is on its way.
    pub fn is_leaving(&self) -> bool {
        self.has_left() || self.orders.iter().any(Order::leaves)
    }

    fn has_left(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.direction.is_some())
    }

    fn has_new_lane(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.adds_lane)
    }

    /// Whether keys for the run or the camera must take their turn.
    fn holds_keys(&self) -> bool {
        self.is_leaving() || self.orders.iter().any(|order| matches!(order, Order::Act(_)))
    }

    /// Whether nothing can go on until the plan is on screen.
    fn awaits_plan(&self) -> bool {
        self.orders.front().is_none_or(|order| match order {
            Order::Act(Action::Solo(_) | Action::Focus(_)) if self.has_new_lane() => true,
            _ => self.has_left() && !order.leaves(),
        })
    }

    pub fn ask(&mut self, request: Request, popup: Option<Popup>, lane: usize) {
        if request.leaves() {
            // Nothing asked of the old scene matters now, but slides are counted from wherever earlier turns lead.
            let stays = |order: &Order| order.leaves() && !matches!(request, Request::Open(_));
            self.answers.wanted.take_if(|_| !self.orders.front().is_some_and(stays));
            self.orders.retain(stays);
        }
        let lane = (!self.holds_keys()).then_some(lane);
        self.orders.push_back(Order::Ask { request, popup, lane });
    }

    /// Keeps an action for its turn if it is meant for what is still to come, and says whether it did.
    pub fn defers(&mut self, action: Action) -> bool {
        use Action::*;
        let waits = match action {
            StepOn | StepBack | Seek(_) => self.holds_keys() || !self.orders.is_empty(),
            Solo(_) | Focus(_) => self.holds_keys() || self.has_new_lane() || self.orders.iter().any(Order::adds_lane),
            Pause | Faster(_) | AllLanes | View(_) | Magnify(_) | Explain | Begin => self.holds_keys(),
            _ => false,
        };
        self.orders.extend(waits.then_some(Order::Act(action)));
        waits
    }

    /// Gives everything up.
    pub fn cancel(&mut self) {
        self.orders.clear();
        (self.plan, self.cause, self.opened, self.answers.wanted, self.openings.wanted) = Default::default();
    }

    /// The next job, given the plan that changes nothing and the lane in focus.
    pub fn job(&mut self, unchanged: Plan, focus: usize) -> Option<Job> {
        if self.awaits_plan() {
            let is_due = self.opened.is_none() && self.openings.has_room() && self.ticks >= LULL * self.openings.out;
            return Some(self.openings.send(Task::Open(self.plan.clone().filter(|_| is_due)?)));
        }
        let Order::Ask { request, lane, .. } = self.orders.front().filter(|_| self.answers.has_room())? else {
            return None;
        };
        let (plan, lane) = (self.plan.clone().unwrap_or(unchanged), lane.unwrap_or(focus));
        Some(self.answers.send(Task::Answer { plan, request: request.clone(), lane }))
    }

    /// Takes in the answer to a request, while `on_screen` is the pop-up that is open.
    pub fn answered(&mut self, ticket: u64, answer: Result<Answer>, on_screen: Option<&mut Popup>) -> Option<Due> {
        let is_wanted = self.answers.receive(ticket);
        let Order::Ask { popup, .. } = self.orders.pop_front_if(|_| is_wanted)? else { return None };
        match answer {
            Ok(Answer::Amended(plan)) => {
                self.cause = popup.or(self.cause.take().filter(|_| plan.direction.is_none()));
                (self.plan, self.opened, self.openings.wanted, self.ticks) = (Some(*plan), None, None, 0);
            }
            Ok(Answer::Choices(picker, choices)) => {
                // Enter may have been pressed already, and then takes what it would have taken from the list.
                let entered = self.orders.iter_mut().filter_map(|order| match order {
                    Order::Ask { request, popup: Some(popup), .. } => Some((popup, Some(request))),
                    _ => None,
                });
                let mut popups = entered.chain(on_screen.map(|popup| (popup, None)));
                let (popup, request) = popups.find(|(popup, _)| popup.awaits(Purpose::Pick(picker)))?;
                popup.offer(choices);
                *request? = popup.request()?;
            }
            Ok(Answer::End) => return Some(Due::End),
            Ok(Answer::Nothing) => {}
            Err(error) => return Some(Due::Refuse(error, popup)),
        }
        None
    }

    /// Takes in the outcome of an opening.
    pub fn opened(&mut self, ticket: u64, opened: Result<Opened>) {
        if self.openings.receive(ticket) {
            self.opened = Some(opened);
        }
    }

    /// The next thing that needs no job.
    pub fn due(&mut self) -> Option<Due> {
        if !self.awaits_plan() {
            let &Order::Act(action) = self.orders.front()? else { return None };
            self.orders.pop_front();
            return Some(Due::Act(action));
        }
        let opened = self.opened.take().or_else(|| self.plan.as_ref()?.already_open().map(Ok))?;
        let (plan, cause) = (self.plan.take()?, self.cause.take());
        Some(match opened {
            Ok(opened) => Due::Show(Box::new(plan), opened),
            Err(error) => {
                // What is left was meant for the scene that did not open, but a picker on screen still needs its list.
                self.orders.retain(|order| matches!(order, Order::Ask { request: Request::Offer(_), .. }));
                Due::Refuse(error, cause)
            }
        })
    }
}
