import { referenceFault } from '../../model/evaluate/integrity';
import { entry } from '../../model/memo';
import type { ForeignKey, Table } from '../../model/schema';
import { isExisting, rowsOf, type State } from '../../model/state';
import type { Assignment, CandidateState } from './assignment';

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

/** Deletes each row that no goal and no foreign key needs. `mustKeep` can veto a change to a table. */
export function pruneRows(
  assignment: Assignment,
  within: ReadonlySet<string> | undefined,
  mustKeep: (candidate: CandidateState, table: string, state: State) => boolean,
): void {
  const { schema } = assignment.planner.context;
  const referrers = new Map<string, { table: Table; key: ForeignKey }[]>();
  for (const table of schema.values())
    for (const key of table.foreignKeys) entry(referrers, key.table, () => []).push({ table, key });

  const pruneTable = (candidate: CandidateState, name: string): boolean => {
    const goals = assignment.touching([name]).filter((goal) => assignment.homeOf(goal));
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
          ?.some(({ table, key }) => !table.kept && referenceFault(table, key, schema, smaller)) ||
        mustKeep(candidate, name, smaller)
      )
        continue;
      candidate.state = smaller;
      const broken = goals.findIndex((goal) => !assignment.homeOf(goal));
      if (broken < 0) continue;
      candidate.state = state;
      // The goal that needed this row is likely to need the next one too.
      goals.unshift(...goals.splice(broken, 1));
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
