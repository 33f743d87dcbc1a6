import { analyze } from '../analyze/analyze';
import { expressionKey, queryKey, stepKey } from '../analyze/key';
import type { Part } from '../minizinc/state-problem';
import { mapExpressions, type Case, type Input, type Step } from '../model/case';
import { rewrite, type Expr } from '../model/expression';
import { entry, memo } from '../model/memo';
import { connected } from '../model/union-find';
import type { Semantics } from '../model/semantics';
import type { Inputs } from '../model/state';
import { demandsOfAll } from './found-rows';
import { isEncodable } from '../analyze/encodable';
import { relaxationsOf } from './presolve/relax';

/** A part that is shared by all goals that have the same steps. */
export interface GoalPart extends Part {
  readonly key: string;
  readonly tables: readonly string[];
}

/** What one or more cases ask for, whatever their names. It holds on a state if each part does. */
export interface Goal extends Part {
  readonly key: string;
  readonly cases: readonly Case[];
  readonly parts: readonly GoalPart[];
  readonly tables: readonly string[];
}

/** The same for searches that hit the same rows, whatever counts they want. */
export function hitsKey(step: Step): string {
  return step.kind === 'guard' ? expressionKey(step.condition) : queryKey(step.query);
}

const inputKey = memo(({ name, domain, nullable, oneOf, rules }: Input) =>
  JSON.stringify([name, domain, nullable, oneOf, rules?.map((rule) => rule.name)], (_key, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  ),
);

export function byKey(a: { key: string }, b: { key: string }): number {
  return a.key < b.key ? -1 : Number(a.key > b.key);
}

export function tablesOf(steps: readonly Step[]): string[] {
  return [...new Set(steps.flatMap((step) => [...analyze(step).tables.keys()]))].sort();
}

export function labelOf(goal: Goal): string {
  return goal.cases[0]?.name ?? 'rows that other cases build on';
}

/** Makes goals, so that equal parts are one object. */
export class GoalFactory {
  private readonly parts = new Map<string, GoalPart>();

  constructor(private readonly dialect: Semantics | undefined) {}

  /** One goal for each distinct case, in an order that depends on neither their names nor their order. */
  distinct(cases: readonly Case[]): Goal[] {
    const goals = new Map<string, Goal & { cases: Case[] }>();
    for (const each of cases.toSorted((a, b) => byKey({ key: a.name }, { key: b.name }))) {
      const goal = this.ofCase(each);
      entry(goals, goal.key, () => ({ ...goal, cases: [] })).cases.push(each);
    }
    return [...goals.values()].sort(byKey);
  }

  /** The goal of a case's steps, which lists no case yet. */
  readonly ofCase: (each: Case) => Goal = memo(({ steps, inputs }) =>
    this.of(demandsOfAll(steps, this.dialect), inputs),
  );

  /** Goals that a proof can take. Whatever state meets this goal meets one of them. */
  readonly relaxed: (goal: Goal) => readonly Goal[] = memo((goal) =>
    isEncodable(goal) ? [goal] : relaxationsOf(goal.steps).map((steps) => this.of(steps, goal.inputs)),
  );

  /** A goal that belongs to no case. */
  of(steps: readonly Step[], inputs: readonly Input[]): Goal {
    const distinct = [...new Map(steps.map((step) => [stepKey(step), step])).values()];
    const parts = [
      ...new Set(
        connected(distinct, (step) => analyze(step).inputs).map((group) => this.part(group, inputs)),
      ),
    ].sort(byKey);
    return {
      key: parts.map(({ key }) => key).join('\n'),
      cases: [],
      parts,
      inputs: parts.flatMap((part) => part.inputs),
      steps: parts.flatMap((part) => part.steps),
      tables: tablesOf(steps),
    };
  }

  private part(steps: readonly Step[], declared: readonly Input[]): GoalPart {
    const names = new Set(steps.flatMap((step) => [...analyze(step).inputs]));
    const inputs = [...names].flatMap((name) => declared.filter((input) => input.name === name));
    const key = [...steps.map(stepKey), ...inputs.map(inputKey)].join(';');
    return entry(this.parts, key, () => ({ key, steps, inputs, tables: tablesOf(steps) }));
  }
}

/** The part's steps that read rows, with these inputs written in. */
export function withInputs({ steps }: Part, inputs: Inputs): Step[] {
  const fill = (expr: Expr): Expr =>
    rewrite(expr, (node) =>
      node.kind === 'input'
        ? { kind: 'constant', type: node.type, value: inputs.get(node.name) ?? null }
        : node,
    );
  return steps.filter((step) => analyze(step).tables.size > 0).map((step) => mapExpressions(step, fill));
}
