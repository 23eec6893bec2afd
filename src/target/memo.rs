//! Answers that are dear to find, remembered for the latest few questions.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// More than a scene asks of one kind at once.
const MOST: usize = 40;

/// Whoever asks a question first finds its answer, and others who ask meanwhile wait for that.
pub struct Memo<Question, Answer>(Mutex<Vec<(Question, Arc<OnceLock<Answer>>)>>);

impl<Question: PartialEq, Answer: Clone> Memo<Question, Answer> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn get(&self, question: Question, find: impl FnOnce() -> Answer) -> Answer {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = known.iter().position(|(asked, _)| *asked == question);
        let answer = place.map_or_else(Arc::default, |place| known.remove(place).1);
        known.truncate(MOST - 1);
        known.insert(0, (question, Arc::clone(&answer)));
        drop(known);
        answer.get_or_init(find).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_answers_that_were_not_asked_for_lately_are_forgotten() {
        let memo = Memo::new();
        for question in 0..=MOST {
            assert_eq!((memo.get(question, || question), memo.get(0, || 99)), (question, 0));
        }
        assert_eq!((memo.get(2, || 99), memo.get(1, || 99)), (2, 99));
    }
}
