//! Records of chess, Go, Hex and draughts, as `lagno import` reads them.

use crate::import::{import, last_line_after, replay};

#[test]
fn chess_is_read_past_comments_clocks_and_variations() {
    let game = "[Event \"Club\"]\n\n1. f3 { [%clk 0:03:00] } 1... e5 $1 (1... e6 2. g4 (2. e4)) 2. g4?? Qh4# 0-1\n";
    replay(game).tallies(1, 0);
    replay(game.replace("0-1", "1-0")).tallies(0, 1);
    assert_eq!(
        last_line_after(game, "print piece_at(h4), winner"),
        "black_queen Black"
    );
    assert_eq!(
        last_line_after("[Event \"A\"]\n\n1. e4 e5 *", "print piece_at(e5)"),
        "black_pawn"
    );
}

#[test]
fn a_game_of_chess_may_start_anywhere_and_go_on_past_a_repetition() {
    let promotion = "[FEN \"4k3/P7/8/8/8/8/8/4K3 w - - 0 40\"]\n\n40. a8=Q+ Kd7 *";
    assert_eq!(
        last_line_after(promotion, "print piece_at(a8), where(Black)"),
        "white_queen d7"
    );
    replay("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 1/2-1/2").tallies(1, 0);
}

#[test]
fn the_counts_of_a_perft_suite_are_tested() {
    let suite = "4k3/8/8/8/8/8/8/4K2R w K - ;D1 15 ;D2 66\n";
    replay(suite).tallies(1, 0);
    replay(suite.replace("66", "67")).tallies(0, 1);
}

#[test]
fn go_has_handicaps_komi_passes_and_collections() {
    let games = "(;GM[1]SZ[9]HA[2]KM[0.5]AB[cg][gc];W[ee];B[];W[tt]RE[B+R])(;SZ[5];B[aa])";
    replay(games).tallies(2, 0);
    assert_eq!(
        last_line_after(games, "print cells(B), cells(W), komi_halves, over"),
        "[g7, c3] [e5] 1 true"
    );
}

#[test]
fn hex_has_its_swap_and_its_winner() {
    let game = "(;GM[11]SZ[3]RE[B+];B[a1];W[swap-pieces];B[b1];W[c3];B[b2];W[a2];B[b3])";
    replay(game).tallies(1, 0);
    replay(game.replace("B+", "W+")).tallies(0, 1);
}

#[test]
fn draughts_has_numbered_squares() {
    let game = "[Event \"A\"]\n1. 11-15 22-18 2. 15x22 25x18 *";
    assert_eq!(
        last_line_after(game, "print count(B), count(W), piece_at(e5)"),
        "11 11 W"
    );
}

#[test]
fn a_variant_that_is_not_played_is_named() {
    for (record, variant) in [
        ("[Variant \"Atomic\"]\n\n1. e4 *\n", "Atomic"),
        (
            "[FEN \"bqnrkrnb/pppppppp/8/8/8/8/PPPPPPPP/BQNRKRNB w FDfd - 0 1\"]\n\n1. g3 *",
            "Chess960",
        ),
        ("[GameType \"20\"]\n1. 32-28 *", "international draughts"),
    ] {
        import(record, &[])
            .exits(1)
            .says("is not read")
            .says(variant)
            .omits("damaged");
    }
}

#[test]
fn a_game_is_known_by_its_first_move() {
    assert_eq!(
        last_line_after("[Event \"x\"]\n\ne2e4 e7e5 *", "print piece_at(e5)"),
        "black_pawn"
    );
    assert_eq!(last_line_after("11-15 22-18 15x22", "print count(W)"), "11");
    import("1. 32-28 19-23", &[])
        .exits(1)
        .says("international draughts");
}

#[test]
fn what_a_record_claims_is_not_passed_over() {
    replay("1. e4 e5 2. Nf3# 1-0").tallies(0, 1);
    replay("4k3/8/8/8/8/8/8/4K2R w K - 0 1,15,66").tallies(1, 0);
    replay("4k3/8/8/8/8/8/8/4K2R w K -; 15; 67").tallies(0, 1);
    replay("[Event \"A\"]\n[Event \"B\"]\n1. 11-15 *").tallies(1, 0);
    assert_eq!(
        last_line_after("(;GM[1]SZ[9]KM[375];B[cc])", "print komi_halves"),
        "15"
    );
    import("(;GM[1]SZ[9]KM[6.1];B[cc])", &[])
        .says("is taken as 0")
        .says("Not used: KM[6.1]");
    replay("1. e4 e5 2. Ke3").says("`Ke3` is not a legal move here");
}
