import { entry } from '../../model/memo';
import type { Plan } from '../../model/plan';
import { OUT_OF_TIME, solveAlone, type Failure, type Own } from '../alone';

import { plainContradiction } from '../facts/conflicts';
import type { Goal } from '../goals';
import { placeOn, type Layout, type Placed } from '../layout';
import type { Workshop } from '../workshop';
import { Board, type Seat } from './board';

import { goalsApart } from './lower-bound';
import { Previous } from './previous';
import { dropSpareSeats, pruneRows } from './prune';
import { repair } from './repair';
import { build } from './sweep';

const TRIES_TO_DROP_A_STATE = 2;

/** Sets aside the pending goals that have no state even alone, and returns a state for each of the others. */
async function triage(board: Board, failures: Map<Goal, Failure>): Promise<Map<Goal, Own>> {
  const owned = new Map<Goal, Own>();
  for (const [goal, outcome] of await solveAlone(board.pending(), board.workshop)) {
    if ('reason' in outcome) failures.set(goal, outcome);
    else owned.set(goal, outcome);
  }
  for (const [goal, { room }] of owned) board.rooms.set(goal, room);
  board.goals = board.goals.filter((goal) => !failures.has(goal));
  return owned;
}

/** Adds states until every goal holds, each starting as the own state of a goal that is left. */
async function addStates(board: Board, owned: ReadonlyMap<Goal, Own>): Promise<void> {
  for (const [goal, { state }] of owned) {
    if (board.homeOf(goal)) continue;
    const seat = { state };
    board.seats.push(seat);
    board.pinned.set(goal, seat);
    await repair(board, 'replace', [seat]);
  }
}

/** Takes away a state that few goals depend on, and keeps it away if they all find room elsewhere. */
async function dropOneState(board: Board): Promise<boolean> {
  const weighed = board.seats.map((seat) => ({ seat, dependents: board.dependentsOf(seat).length }));
  for (const { seat } of weighed
    .sort((a, b) => a.dependents - b.dependents)
    .slice(0, TRIES_TO_DROP_A_STATE)) {
    const restore = board.checkpoint();
    board.seats = board.seats.filter((other) => other !== seat);
    await repair(board, 'rearrange');
    if (board.pending().length === 0) return true;
    restore();
  }
  return false;
}

function sketch(board: Board, previous: Previous | undefined): Layout['sketches'] {
  const cases = new Map<Seat, Placed[]>();
  for (const goal of board.goals) {
    const home = board.homeOf(goal);
    for (const placed of home ? placeOn(goal, home.state, board.workshop.judge) : []) {
      const { seat = home, inputs = placed.inputs } = previous?.placeOf(placed.case) ?? {};
      if (seat)
        entry(cases, seat, () => []).push({ case: placed.case, inputs, settled: inputs !== placed.inputs });
    }
  }
  return board.seats
    .filter((seat) => cases.has(seat))
    .map((seat) => ({ ...seat, cases: cases.get(seat) ?? [] }));
}

/** Puts the goals on as few states, with as few rows, as it can find. See docs/how-it-works.md. */
export async function shared(
  goals: readonly Goal[],
  workshop: Workshop,
  plan: Plan | undefined,
  /** Given if the goals are only some of the plan's: the tables that no other goal reads. */
  within?: ReadonlySet<string>,
): Promise<Layout> {
  const failures = new Map<Goal, Failure>();
  const board = new Board(workshop);
  board.goals = goals;
  let previous = plan && new Previous(plan, board);
  if (board.pinned.size === 0) previous = undefined;
  for (const goal of goals) {
    const detail = board.pinned.has(goal) ? undefined : plainContradiction(goal, workshop.facts);
    if (detail !== undefined) failures.set(goal, { reason: 'infeasible', detail });
  }
  board.goals = goals.filter((goal) => !failures.has(goal));
  board.conflicts.facts(board.goals, workshop.facts);

  if (!previous) await build(board);
  await repair(board, 'append');
  const owned = await triage(board, failures);
  await repair(board, 'replace');
  if (!previous && board.seats.length > 1) await repair(board, 'rearrange');
  await addStates(board, owned);
  for (const goal of board.pending()) failures.set(goal, OUT_OF_TIME);
  board.goals = board.goals.filter((goal) => !failures.has(goal));

  dropSpareSeats(board);
  const apart = within ? [] : await goalsApart(board);
  while (!previous && board.seats.length > apart.length && (await dropOneState(board))) dropSpareSeats(board);
  pruneRows(board, within, (seat, table, state) => previous?.wouldDisturb(seat, table, state) ?? false);
  return { sketches: sketch(board, previous), failures, apart, settled: previous?.settled };
}
