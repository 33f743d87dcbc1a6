import type { Solution } from '../../minizinc/program';
import { trace } from '../../minizinc/run/trace';
import { rowsOf } from '../../model/state';
import type { Assignment } from './assignment';
import { prepare, type Attempt, type Prepared } from './prepare';
import { isEncodable } from '../../analyze/encodable';

/** Takes the solver's rows if the evaluator agrees that they are an improvement. */
function adopt(assignment: Assignment, { attempt, problems, goals }: Prepared, solution: Solution): boolean {
  const before = new Map([...problems.keys()].map((candidate) => [candidate, candidate.state]));
  const rows = (): number =>
    [...problems.keys()]
      .flatMap(({ state }) => [...attempt.tables].map((table) => rowsOf(state, table).length))
      .reduce((a, b) => a + b, 0);
  const rowsBefore = rows();
  const unseen = assignment
    .touching(attempt.tables)
    .filter((goal) => !isEncodable(goal) && assignment.homeOf(goal));
  let valid = true;
  for (const [candidate, problem] of problems) {
    const state = assignment.planner.stateOf(solution, problem);
    if (typeof state === 'string') valid = false;
    else
      candidate.state = new Map([
        ...candidate.state,
        ...[...attempt.tables].map((table) => [table, rowsOf(state, table)] as const),
      ]);
  }
  const placed = (required: boolean): boolean[] =>
    [...goals].flatMap(([constraint, goal]) =>
      constraint.required === required ? [assignment.homeOf(goal) !== undefined] : [],
    );
  valid &&= assignment.pending(unseen).length === 0;
  if (!valid || placed(true).includes(false) || !(placed(false).includes(true) || rows() < rowsBefore)) {
    for (const [candidate, state] of before) candidate.state = state;
    return false;
  }
  for (const [constraint, goal] of goals) {
    const [candidate] =
      [...problems].find(([, problem]) => problem === solution.granted.get(constraint)) ?? [];
    if (candidate && (!constraint.required || assignment.pinned.has(goal)))
      assignment.pinned.set(goal, candidate);
  }
  return true;
}

/** Runs attempts that change different tables, side by side. Says of each whether it changed the assignment. */
export async function run(
  assignment: Assignment,
  attempts: readonly Attempt[],
  label: string,
  effort: number,
): Promise<boolean[]> {
  if (attempts.length === 0 || !assignment.planner.mayOptimize()) return [];
  const prepared = attempts.map((attempt) => prepare(assignment, attempt));
  const verdicts = await assignment.planner.solver.solve(
    prepared.map(({ task }) => task),
    { label, effort, optional: 1 },
  );
  const adopted = prepared.map((each, at) => {
    const verdict = verdicts[at];
    return verdict?.kind === 'solved' && adopt(assignment, each, verdict);
  });
  if (trace.enabled) {
    const offered = attempts.flatMap(({ offers }) => [...offers.keys()]);
    trace('%s: of %d goals, %d are left', label, offered.length, assignment.pending(offered).length);
  }
  return adopted;
}
