//! Where a board ends.

use super::{CellSet, Dir, Geometry, Outline};

/// The cells from which a step along `dir` crosses the outline, whether or not the board wraps.
pub(crate) fn edge(geometry: Geometry, dir: Dir) -> CellSet {
    let mut all = CellSet::all(geometry);
    if !geometry.outline.can_wrap() {
        return all.filter(|index| {
            let (column, line) = geometry.coordinates(index);
            !geometry.encloses(
                i64::from(column) + i64::from(dir.right),
                i64::from(line) - i64::from(dir.up),
            )
        });
    }
    for band in geometry.bands(dir, false) {
        all.subtract(&CellSet::rectangle(geometry, band.columns, band.lines));
    }
    all
}

/// The cells from which some step across a side leaves the board.
pub(crate) fn rim(geometry: Geometry) -> CellSet {
    let mut rim = CellSet::all(geometry);
    let mut inner = rim.clone();
    for &dir in geometry.lattice().orthogonal() {
        inner.intersect(&rim.spread([dir]));
    }
    rim.subtract(&inner);
    rim
}

/// Those of the outline, clockwise from the top.
pub(crate) fn sides(geometry: Geometry) -> Vec<CellSet> {
    let width = geometry.width;
    let [top, right, bottom, left] = Dir::ORTHOGONAL.map(|dir| match (dir.right, dir.up) {
        (0, 1) => CellSet::rectangle(geometry, 0..width, 0..1),
        (0, _) => CellSet::rectangle(geometry, 0..width, geometry.height - 1..geometry.height),
        (1, _) => CellSet::rectangle(geometry, width - 1..width, 0..geometry.height),
        _ => CellSet::rectangle(geometry, 0..1, 0..geometry.height),
    });
    let slope = |sum: u32| {
        let lines = (0..=sum.min(width - 1)).filter(|line| sum - line < width);
        CellSet::of(
            geometry,
            lines
                .map(|line| geometry.at(sum - line, line))
                .filter(|&index| geometry.has(index)),
        )
    };
    match geometry.outline {
        Outline::Rectangle | Outline::Rhombus => vec![top, right, bottom, left],
        Outline::Hexagon => vec![
            top,
            right,
            slope(3 * (width / 2)),
            bottom,
            left,
            slope(width / 2),
        ],
        Outline::Triangle => vec![top, slope(width - 1), left],
    }
}

/// The cells on two sides.
pub(crate) fn corners(geometry: Geometry) -> CellSet {
    let mut corners = CellSet::new(geometry);
    let mut seen = CellSet::new(geometry);
    for side in sides(geometry) {
        corners.unite(&side.filter(|index| seen.contains(index)));
        seen.unite(&side);
    }
    corners
}
