import type { ProblemContext } from '../minizinc/state-problem';
import { fieldFault } from '../model/evaluate/fields';
import { demandHolds } from '../model/evaluate/steps';
import { entry } from '../model/memo';
import { rowsOf, type Inputs, type Row, type State } from '../model/state';
import type { Goal, GoalPart } from './goals';
import { findInputs } from './construct/embedding';
import type { Presolver } from './presolve/presolve';

/** The inputs that are remembered for a part, to try on other states. */
const HINTS = 8;
const NO_INPUTS: Inputs = new Map();

/** Says, by the evaluator alone, whether goals hold on states, and remembers it for as long as their tables stay. */
export class GoalChecker {
  private readonly verdicts = new Map<GoalPart, Map<string, Inputs | false>>();
  private readonly hints = new Map<GoalPart, Inputs[]>();
  private readonly versions = new WeakMap<readonly Row[], number>();
  private lastVersion = 0;

  constructor(
    private readonly context: ProblemContext,
    private readonly presolver: Presolver,
  ) {}

  holds(goal: Goal, state: State): boolean {
    return goal.parts.every((part) => this.inputsFor(part, state));
  }

  inputsFor(part: GoalPart, state: State): Inputs | undefined {
    const search = (): Inputs | false => {
      const passes = (inputs: Inputs): boolean => this.passes(part, state, inputs);
      if (part.inputs.length === 0) return passes(NO_INPUTS) && NO_INPUTS;
      const hint = this.hints.get(part)?.find(passes);
      if (hint) return hint;
      const found = findInputs(part, state, this.context, this.presolver);
      return !!found && passes(found) && found;
    };
    return (
      entry(
        entry(this.verdicts, part, () => new Map()),
        this.versionOf(part, state),
        search,
      ) || undefined
    );
  }

  /** Takes inputs that were found elsewhere, if they are right, and tries them first from now on. */
  propose(part: GoalPart, state: State, given: Inputs): void {
    const inputs = new Map(part.inputs.map(({ name }) => [name, given.get(name) ?? null]));
    if (inputs.size === 0 || !this.passes(part, state, inputs)) return;
    this.hints.set(part, [inputs, ...(this.hints.get(part) ?? [])].slice(0, HINTS));
    entry(this.verdicts, part, () => new Map()).set(this.versionOf(part, state), inputs);
  }

  passes(part: GoalPart, state: State, inputs: Inputs): boolean {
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
