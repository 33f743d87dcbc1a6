import type { Context } from '../minizinc/state-problem';
import { fieldFault } from '../model/evaluate/fields';
import { demandHolds } from '../model/evaluate/steps';
import { entry } from '../model/memo';
import { rowsOf, type Inputs, type Row, type State } from '../model/state';
import { searchesOf } from '../model/case';
import { countRange } from './counts';
import type { Goal, GoalPart } from './goals';
import { findInputs } from './inputs';

const HINTS = 8;

/** Says, by the evaluator alone, whether goals hold on states, and remembers it for as long as their tables stay. */
export class GoalChecker {
  private readonly verdicts = new Map<GoalPart, Map<string, Inputs | false>>();
  private readonly hints = new Map<GoalPart, Inputs[]>();
  private readonly versions = new WeakMap<readonly Row[], number>();
  private lastVersion = 0;

  constructor(private readonly context: Context) {}

  holds(goal: Goal, state: State): boolean {
    return goal.parts.every((part) => this.inputsFor(part, state));
  }

  inputsFor(part: GoalPart, state: State): Inputs | undefined {
    const search = (): Inputs | false => {
      const lacksRows = searchesOf(part.steps).some(
        (step) => countRange(step).least > 0 && rowsOf(state, step.query.from[0]?.table ?? '').length === 0,
      );
      if (lacksRows) return false;
      return (
        this.hints.get(part)?.find((inputs) => this.passes(part, state, inputs)) ??
        findInputs(part, state, this.context) ??
        false
      );
    };
    return (
      entry(
        entry(this.verdicts, part, () => new Map()),
        this.versionOf(part, state),
        search,
      ) || undefined
    );
  }

  /** Takes inputs from the solver or an earlier plan, if they are right, and tries them first from now on. */
  propose(part: GoalPart, state: State, inputs: Inputs): void {
    if (part.inputs.length === 0 || !this.passes(part, state, inputs)) return;
    this.hints.set(part, [inputs, ...(this.hints.get(part) ?? [])].slice(0, HINTS));
    entry(this.verdicts, part, () => new Map()).set(this.versionOf(part, state), inputs);
  }

  private passes(part: GoalPart, state: State, inputs: Inputs): boolean {
    return (
      part.inputs.every((input) => fieldFault(input, inputs.get(input.name) ?? null) === undefined) &&
      part.steps.every((step) => demandHolds(step, state, inputs, this.context.setting))
    );
  }

  private versionOf({ tables }: GoalPart, state: State): string {
    let version = '';
    for (const table of tables) {
      const rows = rowsOf(state, table);
      if (rows.length > 0 && !this.versions.has(rows)) this.versions.set(rows, ++this.lastVersion);
      version += `${this.versions.get(rows) ?? 0},`;
    }
    return version;
  }
}
