import { mayBreak } from '../../analyze/effect';
import { trace } from '../../minizinc/run/trace';
import { emptyState } from '../../model/state';
import { Construction } from '../construct/construction';
import { constructionContext } from '../construct/embedding';
import { SHARED_STEPS, StateBuilder } from '../construct/state-builder';
import { withInputs, type Goal } from '../goals';
import type { Assignment, CandidateState } from './assignment';

/** Goals that conflict come first, since each opens a state. Then those that need the most rows, which others can share. */
function hardestFirst({ planner }: Assignment, goals: readonly Goal[], clique: readonly Goal[]): Goal[] {
  return goals
    .flatMap((goal) => {
      const [tableau] = planner.presolver.tableauxOf(goal);
      return tableau ? [{ goal, conflicts: Number(clique.includes(goal)), ...tableau }] : [];
    })
    .sort(
      (a, b) =>
        b.conflicts - a.conflicts ||
        b.rows.length - a.rows.length ||
        b.placeholders.length - a.placeholders.length,
    )
    .map(({ goal }) => goal);
}

/** Keeps a builder's new rows from breaking the goals that are on its state already. */
function protect(builder: StateBuilder, candidate: CandidateState, assignment: Assignment): void {
  const goals = assignment.goals.filter((goal) => assignment.homeOf(goal) === candidate);
  for (const part of new Set(goals.flatMap(({ parts }) => parts))) {
    const inputs = assignment.planner.checker.inputsFor(part, candidate.state);
    const atRisk = part.steps.filter((step) => mayBreak('insert', part.tables, step));
    if (inputs && atRisk.length > 0) builder.protect(withInputs({ ...part, steps: atRisk }, inputs));
  }
}

/**
 * Places the pending goals without the solver, on up to `mostStates` states. The rows that the states have already stay
 * as they are. A goal for which it finds no rows even on an empty state stays pending. With `isAllOrNothing`, it
 * stops at the first goal that gets no place, or once the allowance is spent.
 */
export function construct(
  assignment: Assignment,
  clique: readonly Goal[],
  mostStates = Infinity,
  isAllOrNothing = false,
): void {
  const { planner } = assignment;
  const goals = hardestFirst(assignment, assignment.pending(), clique);
  if (goals.length === 0) return;
  const context = constructionContext(planner.context, planner.presolver, () => planner.isOutOfTime());
  const construction = new Construction(context, assignment.conflicts, planner.allowance);
  const existing = [...assignment.candidates];
  const builders = existing.map((candidate) => {
    const builder = new StateBuilder(candidate.state, context);
    protect(builder, candidate, assignment);
    return builder;
  });

  const place = (goal: Goal): void => {
    const former = builders.filter(
      (_, at) => at < existing.length && existing[at] === assignment.former.get(goal),
    );
    // With the allowance spent, earlier states count as full. The time per goal then stops growing with their number.
    const open = planner.allowance.left > 0 ? builders : builders.slice(-clique.length - 1);
    if (construction.place(goal, former) || construction.place(goal, open)) return;
    // A plan at its lower bound is worth a full search, if the allowance may have cut the last one short.
    // A failure takes the plan past the bound, so this cost is rarely paid twice.
    const isAtBound = builders.length === clique.length && construction.affordedSteps < SHARED_STEPS;
    if (isAtBound && construction.place(goal, builders, true)) return;
    const empty = new StateBuilder(emptyState(context.schema), context);
    const placeAlone = (): boolean => construction.place(goal, [empty], true);
    const mayEvict = builders.length > 0 && builders.length >= clique.length && planner.allowance.left > 0;
    const isPossible = !mayEvict || context.trail.probe(placeAlone);
    if (mayEvict && isPossible && construction.placeByEviction(goal, builders)) return;
    if (builders.length >= mostStates) return;
    if (isPossible && placeAlone()) builders.push(empty);
    // Other goals' rows now and then lead to a state that the search from nothing misses.
    else construction.place(goal, builders, true);
  };
  for (const goal of goals) {
    if (planner.isOutOfTime()) break;
    if (isAllOrNothing && planner.allowance.left <= 0) return;
    place(goal);
    if (isAllOrNothing && !construction.places.has(goal)) return;
    context.trail.commit();
    planner.report(construction.places.size);
  }
  trace('constructed %d of %d goals in %d steps', construction.places.size, goals.length, context.steps);

  for (const [at, builder] of builders.entries()) {
    const places = [...construction.places].filter(([, each]) => each.builder === builder);
    const state = planner.constructedState(
      builder,
      places.map(([goal, { embedding }]) => [goal, embedding]),
    );
    if (!state) continue;
    const candidate = existing[at] ?? { state };
    if (!existing[at]) assignment.candidates.push(candidate);
    candidate.state = state;
    for (const [goal] of places) assignment.pinned.set(goal, candidate);
  }
}
