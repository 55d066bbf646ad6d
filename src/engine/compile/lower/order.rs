//! `next` and `out when`, which are kept in two states. Who then moves is worked out by the lanes.

use super::{Lowered, Lowering, Sym};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::lang::ir::Comparison;
use crate::model::value::Value;

impl Lowering<'_> {
    /// Where a player is not out.
    pub fn is_in(&mut self, player: u8) -> Lowered<Node> {
        let Some(order) = self.world.order.filter(|_| self.world.has_outs()) else {
            return Ok(TRUE);
        };
        let out = self.read_state(order.out)?;
        let is_out = self.has_bit(&out, player.into());
        Ok(self.graph.not(is_out))
    }

    fn piece_of(&self, player: u8) -> Sym {
        Sym::Const(Value::Piece(self.world.players[usize::from(player)].piece))
    }

    pub(super) fn playing(&mut self) -> Lowered<Sym> {
        let players =
            (0..self.world.turns()).map(|player| Ok((self.is_in(player)?, self.piece_of(player))));
        players.collect::<Lowered<_>>().map(Sym::List)
    }

    pub(super) fn foe(&mut self) -> Lowered<Sym> {
        let players = self.world.turns();
        let mut foe = self.piece_of(self.world.next_turn(self.turn));
        for later in (1..=players).rev() {
            let player = (self.turn + later) % players;
            let is_in = self.is_in(player)?;
            foe = self.merge(is_in, self.piece_of(player), foe)?;
        }
        Ok(foe)
    }

    /// The seat that `next` has given, which is then forgotten.
    pub(super) fn take_named(&mut self) -> Lowered<Sym> {
        let nobody = Sym::Const(Value::Int(0));
        let Some(order) = self.world.order else {
            return Ok(nobody);
        };
        let named = self.read_state(order.named)?;
        if named != nobody {
            self.write_state(order.named, &nobody)?;
        }
        Ok(named)
    }

    /// Ends a move. Says where the mover's turn goes on, and for each player where `next` named
    /// them.
    pub fn reorder(&mut self, again: Node) -> Lowered<(Node, Vec<Node>)> {
        let world = self.world;
        let Some(order) = world.order else {
            return Ok((again, Vec::new()));
        };
        let seat = self.take_named()?;
        let is_named = |player| {
            self.compare(
                Comparison::EQUAL,
                &seat,
                &Sym::Const(Value::Int(i64::from(player) + 1)),
            )
        };
        let named: Vec<Node> = (0..world.turns()).map(is_named).collect();
        let any_named = named
            .iter()
            .fold(NONE, |any, &named| self.graph.or(any, named));
        let again = self
            .graph
            .select(any_named, named[usize::from(self.turn)], again);
        if world.has_outs() {
            let out = (0..world.turns())
                .map(|player| self.is_out_now(player))
                .collect::<Lowered<Vec<_>>>()?;
            let old = self.read_state(order.out)?;
            let new = self.with_bits(&old, &out)?;
            self.write_state(order.out, &new)?;
        }
        Ok((again, named))
    }

    fn is_out_now(&mut self, player: u8) -> Lowered<Node> {
        let mut stays = self.is_in(player)?;
        for condition in &self.world.outs {
            let holds = self.under(stays, |this| this.formula_for(&condition.expr, player))?;
            let holds = self.truth(&holds);
            stays = self.graph.without(stays, holds);
        }
        Ok(self.graph.not(stays))
    }
}
