//! The graph → the move that has been tried least, and the shortest way to it.

use pathfinding::directed::dijkstra::{build_path, dijkstra_all};

use super::{Situation, Strategy, with_text};
use crate::explore::sense::ICON;
use crate::explore::{Choice, ExploreError, Graph, Move, Page, State, Verb, Widget};
use crate::vision::dp::best_by;

/// Costs, in tries of the move itself: of each action on the way to it, of a try of it on another
/// page, of one that changed nothing, and of one that ended the app.
const WALK: f32 = 0.12;
const ELSEWHERE: f32 = 0.5;
const DUD: f32 = 2.5;
const HARM: f32 = 3.0;
/// The same for a try on another widget of its list, while all of those answer alike.
const CROWD: f32 = 0.5;
/// The same for a new widget on a page whose widgets have all proved dead.
const DEAD: f32 = 2.0;
/// What is left of the cost of a scroll that brought more into view.
const FRUITFUL_SCROLL: f32 = 0.4;
/// Chance adds up to this much, so that moves come in ever other orders.
const CHANCE: f32 = 0.3;
/// A way through a restart counts as this many actions, since it loses what the app remembers.
const RESTART: u32 = 8;

/// Takes the shortest way to what is untried, and then to what has been tried least.
pub struct Model(fastrand::Rng);

/// What a move costs before it has ever been tried: the likelier it is to do something, the less.
fn rarity(step: &Move, widget: Option<&Widget>) -> f32 {
    match step.verb {
        Verb::Tap | Verb::Submit => 0.0,
        Verb::ScrollDown => 0.4,
        Verb::LongPress if widget.is_some_and(Widget::is_listed) => 0.7,
        Verb::Type | Verb::SwipeLeft | Verb::Back => 0.9,
        Verb::ScrollUp | Verb::Rotate | Verb::Home => 1.6,
        _ => 3.0,
    }
}

/// How little there is to gain from `step` on `page`.
fn staleness(graph: &Graph, page: usize, step: &Move) -> f32 {
    let cost = |page: usize| {
        let page = &graph.pages[page];
        let own = page.moves.get(step).cloned().unwrap_or_default();
        let scrolls = matches!(step.verb, Verb::ScrollDown | Verb::ScrollUp);
        let spared = (1.0 - FRUITFUL_SCROLL) * (u32::from(scrolls) * own.reveals) as f32;
        let kin = || page.kin(step.verb, &step.kind);
        let mut ends = Vec::from_iter(kin().flat_map(|it| it.pages()));
        ends.sort_unstable();
        ends.dedup();
        let others = kin().map(|it| it.tries + it.duds).sum::<u32>() - own.tries - own.duds;
        let crowd = CROWD * others as f32 / ends.len().max(1).pow(2) as f32;
        own.tries as f32 - spared + DUD * own.duds as f32 + HARM * own.harms as f32 + crowd
    };
    // What Back or a scroll does on one page says nothing of another.
    let others = (0..graph.pages.len()).filter(|other| *other != page && !step.name.is_empty());
    let others = others.filter(|other| graph.pages[*other].moves.contains_key(step));
    cost(page) + ELSEWHERE * others.map(cost).sum::<f32>()
}

/// The share of the texts on `page`, and of its icons, on which a tap has never done anything.
fn deadness(page: &Page) -> [f32; 2] {
    [false, true].map(|icons| {
        let taps = (page.moves.iter())
            .filter(|(it, _)| it.verb == Verb::Tap && it.name.starts_with(ICON) == icons);
        let (dead, all) = taps.fold((0, 2), |(dead, all), (_, it)| {
            (dead + u32::from(it.duds == it.tries), all + 1)
        });
        dead as f32 / all as f32
    })
}

impl Model {
    /// The same seed gives the same choices on the same screens.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// The first action towards the cheapest move. `wanted` gives a move's extra cost on a page, or
    /// `None` for one that is only made on the way to another.
    pub(super) fn head_for(
        &mut self,
        now: &Situation<'_>,
        wanted: impl Fn(usize, &Move) -> Option<f32>,
    ) -> Option<Choice> {
        let (graph, here) = (now.graph, now.graph.here()?);
        let moves = |state: State| {
            let mut moves = graph.view(state).moves();
            moves.retain(|(it, _)| !now.refused.contains(&it.verb));
            moves
        };
        let exits = |state: State| {
            let known = moves(state).into_iter().filter_map(move |(step, widget)| {
                let harms = graph.pages[state.page]
                    .moves
                    .get(&step)
                    .map_or(0, |it| it.harms);
                Some((
                    graph.leads_to(state, &step)?,
                    1 + RESTART * harms,
                    step,
                    widget,
                ))
            });
            known.chain(
                graph
                    .start()
                    .map(|start| (start, RESTART, Move::on(Verb::Reset, None), None)),
            )
        };
        let ways = dijkstra_all(&here, |&state| {
            exits(state).map(|(to, cost, ..)| (to, cost))
        });
        let mut reached = Vec::from_iter(
            ways.iter()
                .map(|(state, (_, length))| (*state, *length))
                .chain([(here, 0)]),
        );
        reached.sort_unstable();
        let mut offers = Vec::new();
        for (state, length) in reached {
            let luck = self.0.f32() * CHANCE * f32::from(state == here);
            let dead = deadness(&graph.pages[state.page]);
            for (step, widget) in moves(state) {
                if let Some(extra) = wanted(state.page, &step) {
                    let is_unknown = widget.is_some()
                        && graph.pages.iter().all(|it| !it.moves.contains_key(&step));
                    let doubt = DEAD
                        * f32::from(is_unknown)
                        * dead[usize::from(step.name.starts_with(ICON))];
                    let cost =
                        rarity(&step, widget) + staleness(graph, state.page, &step) + doubt + extra;
                    let chance = if state == here {
                        self.0.f32() * CHANCE - luck
                    } else {
                        0.0
                    };
                    offers.push((cost + WALK * length as f32 + chance, state, step, widget));
                }
            }
        }
        let (_, goal, mut step, mut widget) = best_by(offers, |offer| -offer.0)?;
        if let Some(&next) = build_path(&goal, &ways).get(1) {
            let doors = exits(here).filter(|(to, ..)| *to == next);
            (.., step, widget) = best_by(doors, |(_, cost, step, _)| {
                -(*cost as f32 + WALK * (staleness(graph, here.page, step) + self.0.f32()))
            })?;
        }
        let tries = graph.pages[here.page]
            .moves
            .get(&step)
            .map_or(0, |it| it.tries);
        Some(with_text(Choice::on(step.verb, widget), tries as usize))
    }
}

impl Strategy for Model {
    fn choose(&mut self, now: &Situation<'_>) -> Result<Option<Choice>, ExploreError> {
        Ok(now
            .overdue_reset()
            .or_else(|| self.head_for(now, |_, _| Some(0.0))))
    }
}
