import { referenceFault } from '../../model/evaluate/integrity';
import { entry } from '../../model/memo';
import type { ForeignKey, Table } from '../../model/schema';
import { isExisting, rowsOf, type State } from '../../model/state';
import type { Assignment, CandidateState } from './assignment';
import type { Previous } from './previous';

/** Larger tables come from counts, which the solver has already met exactly. */
const MOST_ROWS = 200;

/** Drops the states that no goal needs, the last first. A state from the previous plan stays while it has its cases. */
export function dropSpareCandidates(assignment: Assignment): void {
  const inUse = new Set(
    [...assignment.pinned].flatMap(([goal, candidate]) =>
      candidate.id !== undefined && assignment.holds(goal, candidate) ? [candidate] : [],
    ),
  );
  for (const candidate of assignment.candidates.toReversed()) {
    if (!inUse.has(candidate) && !assignment.goals.some((goal) => assignment.dependsOn(goal, candidate)))
      assignment.candidates = assignment.candidates.filter((other) => other !== candidate);
  }
}

/**
 * Deletes each row that no goal and no foreign key needs. With a `previous` plan, every case keeps its state and its
 * inputs. Without one, a goal may move to other rows or to another state.
 */
export function pruneRows(
  assignment: Assignment,
  within: ReadonlySet<string> | undefined,
  previous: Previous | undefined,
): void {
  const { schema } = assignment.planner.context;
  const referrers = new Map<string, { table: Table; key: ForeignKey }[]>();
  for (const table of schema.values())
    for (const key of table.foreignKeys) entry(referrers, key.table, () => []).push({ table, key });

  const pruneTable = (candidate: CandidateState, name: string): boolean => {
    const placed = assignment.touching([name]).filter((goal) => assignment.homeOf(goal));
    const tests: ((state: State) => boolean)[] = [
      ...placed.flatMap((goal) => previous?.testsOf(goal, candidate) ?? []),
      ...placed.map((goal) => () => assignment.homeOf(goal) !== undefined),
    ];
    const before = rowsOf(candidate.state, name);
    for (const row of before.filter((each) => !isExisting(each)).reverse()) {
      const { state } = candidate;
      const smaller = new Map(state).set(
        name,
        rowsOf(state, name).filter((other) => other !== row),
      );
      if (
        referrers
          .get(name)
          ?.some(({ table, key }) => !table.kept && referenceFault(table, key, schema, smaller))
      )
        continue;
      candidate.state = smaller;
      const failed = tests.findIndex((holdsOn) => !holdsOn(smaller));
      if (failed < 0) continue;
      candidate.state = state;
      // Whatever needed this row is likely to need the next one too.
      tests.unshift(...tests.splice(failed, 1));
    }
    return rowsOf(candidate.state, name).length < before.length;
  };

  for (const candidate of assignment.candidates.toReversed()) {
    const queue = new Set([...(within ?? candidate.state.keys())].sort());
    for (const name of queue) {
      queue.delete(name);
      const table = schema.get(name);
      if (
        !table ||
        table.kept ||
        rowsOf(candidate.state, name).length > MOST_ROWS ||
        assignment.planner.isOutOfTime()
      )
        continue;
      if (pruneTable(candidate, name)) for (const key of table.foreignKeys) queue.add(key.table);
    }
  }
}
