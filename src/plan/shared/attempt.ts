import type { Solution } from '../../minizinc/program';
import { trace } from '../../minizinc/run/trace';
import { rowsOf } from '../../model/state';
import type { Board } from './board';
import { prepare, type Attempt, type Prepared } from './prepare';

/** Takes the solver's rows if the evaluator agrees that they are an improvement. */
function adopt(board: Board, { attempt, worlds, goals }: Prepared, solution: Solution): boolean {
  const before = new Map([...worlds.keys()].map((seat) => [seat, seat.state]));
  const rows = (): number =>
    [...worlds.keys()]
      .flatMap(({ state }) => [...attempt.tables].map((table) => rowsOf(state, table).length))
      .reduce((a, b) => a + b, 0);
  const rowsBefore = rows();
  let valid = true;
  for (const [seat, world] of worlds) {
    const state = board.workshop.stateOf(solution, world);
    if (typeof state === 'string') valid = false;
    else
      seat.state = new Map([
        ...seat.state,
        ...[...attempt.tables].map((table) => [table, rowsOf(state, table)] as const),
      ]);
  }
  const placed = (required: boolean): boolean[] =>
    [...goals].flatMap(([wish, goal]) =>
      wish.required === required ? [board.homeOf(goal) !== undefined] : [],
    );
  if (!valid || placed(true).includes(false) || !(placed(false).includes(true) || rows() < rowsBefore)) {
    for (const [seat, state] of before) seat.state = state;
    return false;
  }
  for (const [wish, goal] of goals) {
    const [seat] = [...worlds].find(([, world]) => world === solution.granted.get(wish)) ?? [];
    if (seat && (!wish.required || board.pinned.has(goal))) board.pinned.set(goal, seat);
  }
  return true;
}

/** Runs attempts that change different tables, side by side. Says of each whether it changed the board. */
export async function run(
  board: Board,
  attempts: readonly Attempt[],
  label: string,
  effort: number,
): Promise<boolean[]> {
  if (attempts.length === 0 || board.workshop.isOutOfTime()) return [];
  const prepared = attempts.map((attempt) => prepare(board, attempt));
  const verdicts = await board.workshop.solve(
    prepared.map(({ task }) => task),
    { label, effort, insist: true },
  );
  const adopted = prepared.map((each, at) => {
    const verdict = verdicts[at];
    return verdict?.kind === 'solved' && adopt(board, each, verdict);
  });
  if (trace.enabled) {
    const offered = attempts.flatMap(({ offers }) => [...offers.keys()]);
    trace('%s: of %d goals, %d are left', label, offered.length, board.pending(offered).length);
  }
  return adopted;
}
