import type { Inputs, State } from '../model/state';
import { EncodingContext } from './encode/context';
import type { Answer } from './encode/cells';
import { Conditions } from './encode/conditions';
import { StateEncoding } from './encode/state';
import { render, type Decision } from './terms/render';
import { maxOf, Terms, type Bool, type Int, type Term } from './terms/terms';
import { Witnesses } from './terms/witnesses';
import type { Context, Part, StateProblem } from './state-problem';

/** Something to make true in at least one of several worlds. */
export interface SoftConstraint {
  readonly label: string;
  /** For each world that will do, the parts that must hold in it. */
  readonly choices: readonly { readonly problem: StateProblem; readonly parts: readonly Part[] }[];
  /** A task's answer is of use only if all its required wishes come true. */
  readonly required: boolean;
}

/** Grant as many wishes as possible, and then add as few rows as possible. */
export interface Task {
  readonly problems: readonly StateProblem[];
  readonly constraints: readonly SoftConstraint[];
}

export interface Solution {
  readonly problems: ReadonlyMap<
    StateProblem,
    { readonly state: State; readonly inputs: ReadonlyMap<Part, Inputs> }
  >;
  readonly granted: ReadonlyMap<SoftConstraint, StateProblem>;
}

export interface EncodedTask {
  /** Whether the values on offer were enough for the lack of a solution to be a proof. */
  readonly complete: boolean;
  /** `none` if the required wishes did not all come true; `unusable` if the answer cannot be spelled out. */
  readonly read: (values: readonly number[]) => Solution | 'none' | 'unusable';
}

interface Encoded extends Pick<EncodedTask, 'complete'> {
  readonly score: Int;
  readonly decisions: readonly Decision[];
  readonly read: (answer: Answer, holds: (flag: Bool) => boolean) => ReturnType<EncodedTask['read']>;
}

/** The objective must fit the solver's integers. */
const SCORE_LIMIT = 2 ** 28;

function variables(values: readonly (Int | Bool)[]): Term[] {
  return values.filter((value): value is Term => typeof value === 'object' && value.op === 'variable');
}

function encodeTask(
  { problems, constraints }: Task,
  context: Context,
  conditions: Conditions,
  name: string,
  scoreLimit: number,
): Encoded {
  const { terms } = conditions;
  const inUse = terms.flag(`${name} solved`);
  const witnesses = new Witnesses(terms, name);
  const choices = constraints.flatMap((constraint) => constraint.choices);
  const models = new Map(
    problems.map((problem, at) => {
      terms.comment('');
      terms.comment(`===== Problem ${name}, state ${at + 1} =====`);
      const parts = new Set(choices.flatMap((choice) => (choice.problem === problem ? choice.parts : [])));
      return [
        problem,
        new StateEncoding(
          new EncodingContext(context, problem, [...parts], conditions, `${name}s${at + 1}`, inUse),
        ),
      ];
    }),
  );
  const encoded = constraints.map((constraint, number) => {
    terms.comment('');
    terms.comment(`${constraint.required ? 'Required' : 'Wanted'}: ${constraint.label}`);
    const places = constraint.choices.map(({ problem, parts }) => {
      for (const { text } of parts.flatMap(({ steps }) => steps)) terms.comment(`  ${text}`);
      const holds = terms.and([inUse, ...parts.map((part) => models.get(problem)?.holds(part) ?? false)]);
      if (holds === false) return { problem, flag: false, own: [] };
      const flag =
        constraint.required && constraint.choices.length === 1
          ? inUse
          : terms.flag(`${name} case${number + 1} in s${problems.indexOf(problem) + 1}`);
      return { problem, flag, own: witnesses.require(flag, holds) };
    });
    const anywhere = terms.or(places.map(({ flag }) => flag));
    const granted = constraint.required
      ? inUse
      : places.length === 1 || anywhere === false
        ? anywhere
        : terms.flag(`${name} case${number + 1}`);
    terms.require(terms.implies(granted, anywhere));
    return { constraint, places, granted };
  });

  const sizes = [...models.values()].flatMap((model) => model.sizes);
  const flags = [
    inUse,
    ...encoded.filter(({ constraint }) => !constraint.required).map(({ granted }) => granted),
  ];
  const rows = terms.sum([...models.values()].map(({ rowCount }) => rowCount));
  // With counts in the millions, the ranks of the slots' weights must do for the rows.
  const cost = maxOf(rows) * (flags.length + 1) < scoreLimit ? rows : terms.sum(sizes);
  const score = terms.sum([
    ...flags.map((flag) => terms.times(maxOf(cost) + 1, terms.count(flag))),
    terms.times(-1, cost),
  ]);
  const oneByOne = encoded.filter(({ places }) => places.some(({ own }) => own.length > 0));
  const decisions: Decision[] = [
    {
      variables: variables(
        flags.filter((flag) => flag === inUse || !oneByOne.some(({ granted }) => granted === flag)),
      ),
      prefer: 'indomain_max',
    },
    ...oneByOne.flatMap(({ granted, places }): Decision[] => [
      { variables: variables([granted]), prefer: 'indomain_max' },
      {
        variables: variables(
          places
            .slice(1)
            .map(({ flag }) => flag)
            .reverse(),
        ),
        prefer: 'indomain_min',
      },
      { variables: variables(places.flatMap(({ own }) => own)), prefer: 'indomain_min' },
    ]),
    { variables: variables(witnesses.nested()), prefer: 'indomain_min' },
    { variables: variables(sizes.toReversed()), prefer: 'indomain_min' },
  ];

  const read: Encoded['read'] = (answer, holds) => {
    if (!holds(inUse)) return 'none';
    const solved = new Map<StateProblem, { state: State; inputs: ReadonlyMap<Part, Inputs> }>();
    for (const [problem, model] of models) {
      const state = model.readState(answer);
      if (!state) return 'unusable';
      solved.set(problem, { state, inputs: model.readInputs(answer) });
    }
    const granted = encoded.flatMap(({ constraint, places }) =>
      places
        .filter(({ flag }) => holds(flag))
        .slice(0, 1)
        .map(({ problem }) => [constraint, problem] as const),
    );
    return { problems: solved, granted: new Map(granted) };
  };
  return {
    score,
    decisions,
    read,
    complete: [...models.values()].every(({ encoding }) => encoding.complete),
  };
}

/** Independent tasks as one MiniZinc model, since each call of the solver has a fixed cost. */
export function encode(tasks: readonly Task[], context: Context): { text: string; tasks: EncodedTask[] } {
  const terms = new Terms();
  const conditions = new Conditions(terms);
  terms.comment(
    'Rows and inputs for test cases. A column or an input picks its value by number from the list above it.',
  );
  const encoded = tasks.map((task, at) =>
    encodeTask(task, context, conditions, `p${at + 1}`, SCORE_LIMIT / tasks.length),
  );

  const declared = terms.lines.flatMap((line) =>
    typeof line === 'object' && 'declare' in line ? [line.declare] : [],
  );
  const positions = new Map(declared.map((variable, at) => [variable, at]));
  const text = render({
    lines: terms.lines,
    decisions: encoded.flatMap(({ decisions }) => decisions),
    maximize: terms.sum(encoded.map(({ score }) => score)),
    answer: declared,
  });
  const reader = ({ read, complete }: Encoded): EncodedTask => ({
    complete,
    read: (values) => {
      const answer: Answer = (value) =>
        typeof value === 'number' ? value : (values[positions.get(value) ?? -1] ?? 0);
      return read(answer, (flag) => (typeof flag === 'boolean' ? flag : answer(flag) === 1));
    },
  });
  return { text, tasks: encoded.map(reader) };
}
