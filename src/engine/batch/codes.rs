//! From the lanes' masks to actions, and from an action to the lanes' code for it.
//!
//! A *regular* move is a player's, and the only bit of the masks that stands for its action. Most
//! are, and those are turned into actions a word at a time.

use foldhash::HashMap;

use super::numbers::{Legal, MoveNumbers};
use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;
use crate::engine::compile::{SlotChoice, ones};
use crate::engine::lanes::{Lanes, Listing};
use crate::engine::world::World;

const UNKNOWN: u32 = u32::MAX;

/// One word of a group's mask.
struct MaskWord {
    first_code: u32,
    weight: u64,
    /// Of each bit, if it is known.
    numbers: [u32; 64],
    regular: u64,
    /// Each regular bit's action is its place, plus the same for all.
    is_shifted: bool,
}

/// Those of one player's turn.
pub(super) struct Codes {
    turn: u8,
    words: Vec<MaskWord>,
    /// For each regular action.
    of_action: Vec<u32>,
    /// The others that have been met.
    met: HashMap<u32, Legal>,
}

impl Codes {
    pub fn new(
        world: &World,
        lanes: &Lanes,
        turn: u8,
        numbers: &mut MoveNumbers,
        budget: &mut Budget,
    ) -> Result<Self, Problem> {
        let geometry = lanes.compiled().geometry;
        let words = geometry.words().next_power_of_two();
        let groups = &lanes.compiled().sides[usize::from(turn)].groups;
        let mut codes = Self {
            turn,
            words: Vec::new(),
            of_action: vec![UNKNOWN; numbers.actions.count() as usize],
            met: HashMap::default(),
        };
        for n in 0..(groups.len() - 1) * words {
            let group = &groups[n / words];
            let anchors = match group
                .choices
                .iter()
                .any(|choice| matches!(choice, SlotChoice::Cell(_)))
            {
                _ if group.free.is_some() => 0,
                true => geometry.size(),
                false => 1,
            };
            let mut word = MaskWord {
                first_code: Listing::first_code(n, words),
                weight: group.weight.into(),
                numbers: [UNKNOWN; 64],
                regular: 0,
                is_shifted: false,
            };
            for (bit, anchor) in (n % words * 64..anchors).take(64).enumerate() {
                let code = word.first_code + bit as u32;
                if !geometry.has(anchor as u32) && anchors > 1 {
                    continue;
                }
                let Ok(number) = numbers.of_pick(world, lanes.describe(turn, code).0) else {
                    continue;
                };
                word.numbers[bit] = number;
                if let Some(place @ &mut UNKNOWN) = codes.of_action.get_mut(number as usize) {
                    *place = code;
                    word.regular |= 1 << bit;
                }
            }
            let mut shifts =
                ones(word.regular).map(|bit| word.numbers[bit].wrapping_sub(bit as u32));
            word.is_shifted = shifts
                .next()
                .is_some_and(|first| shifts.all(|shift| shift == first));
            codes.words.push(word);
            budget.spend(64)?;
        }
        Ok(codes)
    }

    #[inline]
    pub fn of_regular(&self, action: u32) -> u32 {
        self.of_action[action as usize]
    }

    /// Adds a listing's regular moves to sets of actions, which are laid out as its masks are: each
    /// word, in every lane. They have a word to spare. Says whether it has other moves.
    #[inline(always)]
    pub fn add_regular(&self, listing: &Listing, width: usize, sets: &mut [u64]) -> bool {
        let mut has_others = !listing.others.is_empty();
        for (word, lanes) in self.words.iter().zip(listing.masks.chunks_exact(width)) {
            let any = lanes.iter().fold(0, |any, bits| any | bits);
            has_others |= any & !word.regular != 0;
            if any & word.regular == 0 {
                continue;
            }
            if !word.is_shifted {
                for (lane, bits) in lanes.iter().enumerate() {
                    for action in ones(bits & word.regular).map(|bit| word.numbers[bit] as usize) {
                        sets[action / 64 * width + lane] |= 1 << (action % 64);
                    }
                }
                continue;
            }
            let lowest = word.regular.trailing_zeros();
            let first = word.numbers[lowest as usize] as usize;
            let (low, high) = sets[first / 64 * width..][..2 * width].split_at_mut(width);
            for ((bits, low), high) in lanes.iter().zip(low).zip(high) {
                let bits = (bits & word.regular) >> lowest;
                *low |= bits << (first % 64);
                *high |= bits >> 1 >> (63 - first % 64);
            }
        }
        has_others
    }

    /// Tells of each of its other moves, with its lane.
    #[inline]
    pub fn each_irregular(
        &mut self,
        listing: &Listing,
        (world, lanes): (&World, &Lanes),
        numbers: &mut MoveNumbers,
        mut visit: impl FnMut(usize, Legal),
    ) -> Result<(), Problem> {
        let Self {
            turn, words, met, ..
        } = self;
        let mut meet = |code: u32| {
            if let Some(&legal) = met.get(&code) {
                return Ok(legal);
            }
            let (pick, weight) = lanes.describe(*turn, code);
            let legal = Legal {
                number: numbers.of_pick(world, pick)?,
                code,
                weight: weight.into(),
            };
            met.insert(code, legal);
            Ok::<_, Problem>(legal)
        };
        for (word, masks) in words.iter().zip(listing.masks.chunks_exact(lanes.width())) {
            if masks.iter().fold(0, |any, bits| any | bits) & !word.regular == 0 {
                continue;
            }
            for (lane, bits) in masks.iter().enumerate() {
                for bit in ones(bits & !word.regular) {
                    let code = word.first_code + bit as u32;
                    let legal = match word.numbers[bit] {
                        UNKNOWN => meet(code)?,
                        number => Legal {
                            number,
                            code,
                            weight: word.weight,
                        },
                    };
                    visit(lane, legal);
                }
            }
        }
        for &(lane, code) in &listing.others {
            visit(lane, meet(code)?);
        }
        Ok(())
    }
}
