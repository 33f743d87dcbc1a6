import type { Inputs, State } from '../model/state';
import { LimitReached, type Budget } from './budget';
import type { Valuation } from './encode/cells';
import { Conditions } from './encode/conditions';
import { EncodingContext } from './encode/context';
import { StateEncoding } from './encode/state';
import type { ProblemContext, Part, StateProblem } from './state-problem';
import { writeFlatZinc, type Branching } from './terms/flatzinc';
import { maxOf, Terms, type Bool, type Int } from './terms/terms';
import { Selectors } from './terms/selectors';

/** Something to make true in at least one of several states. */
export interface SoftConstraint {
  readonly label: string;
  /** For each state that will do, the parts that must hold in it. */
  readonly choices: readonly { readonly problem: StateProblem; readonly parts: readonly Part[] }[];
  /** A task is solved only if all its required constraints hold. */
  readonly required: boolean;
}

/** Meet as many of the constraints as possible, and then add as few rows as possible. */
export interface Task {
  readonly problems: readonly StateProblem[];
  readonly constraints: readonly SoftConstraint[];
}

export interface Solution {
  readonly problems: ReadonlyMap<
    StateProblem,
    { readonly state: State; readonly inputs: ReadonlyMap<Part, Inputs> }
  >;
  /** The constraints that hold, each with a state that it holds in. */
  readonly granted: ReadonlyMap<SoftConstraint, StateProblem>;
}

/** `unsolved`: some required constraint does not hold. `unusable`: the copies of a row ran out of keys. */
type Decoded = Solution | 'unsolved' | 'unusable';

export interface EncodedTask {
  /** Whether the candidate values lose no solution. See `CandidateDomain`. */
  readonly complete: boolean;
  readonly read: (values: readonly number[]) => Decoded;
}

interface EncodedConstraint {
  readonly constraint: SoftConstraint;
  readonly choices: readonly {
    readonly problem: StateProblem;
    readonly chosen: Bool;
    readonly selectors: readonly Int[];
  }[];
  readonly holds: Bool;
}

/** The objective must fit the solver's integers. */
const SCORE_LIMIT = 2 ** 28;

/** One task's share of a model. */
class TaskEncoding {
  private readonly terms: Terms;
  /** Guards the required constraints, so that a task with no solution leaves the model's other tasks solvable. */
  private readonly solved: Bool;
  private readonly selectors: Selectors;
  private readonly states = new Map<StateProblem, StateEncoding>();
  private readonly constraints: readonly EncodedConstraint[];

  constructor(
    { problems, constraints }: Task,
    context: ProblemContext,
    conditions: Conditions,
    private readonly name: string,
  ) {
    const terms = (this.terms = conditions.terms);
    this.solved = terms.flag(`${name} solved`);
    this.selectors = new Selectors(terms, name);
    const choices = constraints.flatMap((constraint) => constraint.choices);
    for (const [at, problem] of problems.entries()) {
      terms.comment('');
      terms.comment(`===== Problem ${name}, state ${at + 1} =====`);
      const parts = new Set(choices.flatMap((choice) => (choice.problem === problem ? choice.parts : [])));
      const encoding = new EncodingContext(
        context,
        problem,
        [...parts],
        conditions,
        `${name}s${at + 1}`,
        this.solved,
      );
      this.states.set(problem, new StateEncoding(encoding));
    }
    this.constraints = constraints.map((constraint, at) => this.add(constraint, `${name} case${at + 1}`));
  }

  get complete(): boolean {
    return [...this.states.values()].every(({ encoding }) => encoding.complete);
  }

  /** One more constraint that holds outweighs any number of rows. */
  score(limit: number): Int {
    const { terms } = this;
    const states = [...this.states.values()];
    const wanted = new Set([this.solved, ...this.constraints.map(({ holds }) => holds)]);
    const rows = terms.sum(states.map(({ rowCount }) => rowCount));
    // Millions of rows would overflow the score. The variables that their number grows with then stand in for it.
    const cost =
      maxOf(rows) * (wanted.size + 1) < limit ? rows : terms.sum(states.flatMap(({ sizes }) => sizes));
    const gain = terms.sum([...wanted].map((flag) => terms.count(flag)));
    return terms.sum([terms.times(maxOf(cost) + 1, gain), terms.times(-1, cost)]);
  }

  /** The search makes constraints hold, each in its first state and on the first rows that suit it, and then adds few rows. */
  branchings(): Branching[] {
    const counts = (flags: readonly Bool[]): Int[] => flags.map((flag) => this.terms.count(flag));
    const selecting = this.constraints.filter(({ choices }) =>
      choices.some(({ selectors }) => selectors.length > 0),
    );
    const plain = this.constraints.filter((each) => !selecting.includes(each)).map(({ holds }) => holds);
    return [
      { variables: counts([...new Set([this.solved, ...plain])]), prefer: 'indomain_max' },
      ...selecting.flatMap(({ holds, choices }): Branching[] => {
        const laterStates = counts(choices.slice(1).map(({ chosen }) => chosen)).reverse();
        return [
          { variables: counts([holds]), prefer: 'indomain_max' },
          {
            variables: [...laterStates, ...choices.flatMap(({ selectors }) => selectors)],
            prefer: 'indomain_min',
          },
        ];
      }),
      { variables: this.selectors.nested(), prefer: 'indomain_min' },
      {
        variables: [...this.states.values()].flatMap(({ sizes }) => sizes).reverse(),
        prefer: 'indomain_min',
      },
    ];
  }

  read(answer: Valuation): Decoded {
    const isSet = (flag: Bool): boolean => answer(this.terms.count(flag)) === 1;
    if (!isSet(this.solved)) return 'unsolved';
    const problems = new Map<StateProblem, { state: State; inputs: ReadonlyMap<Part, Inputs> }>();
    for (const [problem, encoding] of this.states) {
      const state = encoding.readState(answer);
      if (!state) return 'unusable';
      problems.set(problem, { state, inputs: encoding.readInputs(answer) });
    }
    const granted = new Map<SoftConstraint, StateProblem>();
    for (const { constraint, choices } of this.constraints) {
      const choice = choices.find(({ chosen }) => isSet(chosen));
      if (choice) granted.set(constraint, choice.problem);
    }
    return { problems, granted };
  }

  private add(constraint: SoftConstraint, name: string): EncodedConstraint {
    const { terms, solved } = this;
    const { required, label } = constraint;
    terms.comment('');
    terms.comment(`${required ? 'Required' : 'Wanted'}: ${label}`);
    const choices = constraint.choices.map(({ problem, parts }, at) => {
      const state = this.states.get(problem);
      if (!state) throw new Error(`${label} names a state that task ${this.name} lacks`);
      for (const { text } of parts.flatMap(({ steps }) => steps)) terms.comment(`  ${text}`);
      const condition = terms.and([solved, ...parts.map((part) => state.holds(part))]);
      if (condition === false) return { problem, chosen: false, selectors: [] };
      const chosen =
        required && constraint.choices.length === 1 ? solved : terms.flag(`${name} choice${at + 1}`);
      return { problem, chosen, selectors: this.selectors.require(chosen, condition) };
    });
    const anywhere = terms.or(choices.map(({ chosen }) => chosen));
    const holds = required ? solved : choices.length === 1 ? anywhere : terms.flag(name);
    terms.require(terms.implies(holds, anywhere));
    return { constraint, choices, holds };
  }
}

/** Independent tasks as one model. It holds the first ones, until it has `enoughTerms` or the budget is spent. */
export function encode(
  tasks: readonly Task[],
  context: ProblemContext,
  budget: Budget,
  enoughTerms: number,
): { text: string; tasks: EncodedTask[] } {
  const terms = new Terms(budget);
  const conditions = new Conditions(terms);
  terms.comment(
    'Rows and inputs for test cases. A column or an input picks its value by number from the list above it.',
  );
  const encodings: TaskEncoding[] = [];
  const scores: Int[] = [];
  for (const [at, task] of tasks.entries()) {
    if (budget.terms >= enoughTerms) break;
    const written = terms.statements.length;
    try {
      const encoding = new TaskEncoding(task, context, conditions, `p${at + 1}`);
      scores.push(encoding.score(SCORE_LIMIT / tasks.length));
      encodings.push(encoding);
    } catch (error) {
      if (at === 0 || !(error instanceof LimitReached) || error.limit !== 'size') throw error;
      terms.statements.length = written;
      break;
    }
  }
  const variables = terms.statements.flatMap((each) =>
    typeof each === 'object' && 'declare' in each ? each.declare : [],
  );
  const text = writeFlatZinc({
    statements: terms.statements,
    branchings: encodings.flatMap((encoding) => encoding.branchings()),
    maximize: terms.sum(scores),
    answer: variables,
  });
  const positions = new Map<Int, number>(variables.map((variable, at) => [variable, at]));
  const answerFrom =
    (values: readonly number[]): Valuation =>
    (variable) => {
      const value = typeof variable === 'number' ? variable : values[positions.get(variable) ?? -1];
      if (value === undefined) throw new Error("The solver's answer lacks a variable");
      return value;
    };
  return {
    text,
    tasks: encodings.map((each) => ({
      complete: each.complete,
      read: (values) => each.read(answerFrom(values)),
    })),
  };
}
