import { groupBy } from '../model/memo';
import type { ColumnMetadata } from '../read/entities/entities';

/** A call of a QueryBuilder's method. */
export interface BuilderCall {
  readonly method: string;
  readonly args: readonly DraftTerm[];
}

/** A value, in terms of a case's inputs and rows. It can be written into a scenario, and into a test. */
export type DraftTerm =
  | { readonly kind: 'constant'; readonly value: unknown }
  /** It differs from run to run, and follows from nothing in the case. A generated key is one, and so is the hour. */
  | { readonly kind: 'unknown'; readonly isCalendar?: boolean }
  | { readonly kind: 'input'; readonly name: string }
  /** What a search gives: a row, a list, a count or a total. */
  | { readonly kind: 'result'; readonly name: string; readonly nullable?: boolean }
  | {
      readonly kind: 'member';
      readonly of: DraftTerm;
      readonly key: string | number;
      readonly nullable?: boolean;
    }
  | { readonly kind: 'now' }
  /** A time, and so many milliseconds later. */
  | { readonly kind: 'later'; readonly time: DraftTerm; readonly by: DraftTerm }
  | { readonly kind: 'arithmetic'; readonly op: string; readonly left: DraftTerm; readonly right: DraftTerm }
  | { readonly kind: 'text'; readonly parts: readonly DraftTerm[] }
  /** A method of `self`, or else a global function such as `Math.round`. */
  | {
      readonly kind: 'call';
      readonly name: string;
      readonly self?: DraftTerm;
      readonly args: readonly DraftTerm[];
    }
  | { readonly kind: 'object'; readonly entries: readonly (readonly [string, DraftTerm])[] }
  | { readonly kind: 'array'; readonly items: readonly DraftTerm[]; readonly anyOrder?: boolean }
  /** One of TypeORM's find operators, or its `Brackets`. */
  | { readonly kind: 'operator'; readonly name: string; readonly args: readonly DraftTerm[] }
  /** A function that makes these calls on the QueryBuilder that it is given. */
  | { readonly kind: 'chain'; readonly calls: readonly BuilderCall[] }
  /** The function that `Raw` takes, as the SQL around each mention of its column. */
  | { readonly kind: 'sql'; readonly parts: readonly string[] };

/** Which rows are looked for: by find options, or by a QueryBuilder. */
export type Query = { readonly entity: string } & (
  | { readonly options: Readonly<Record<string, DraftTerm>> }
  | { readonly alias: string; readonly calls: readonly BuilderCall[] }
);

export interface Search {
  readonly kind: 'search';
  /** The variable that holds its result. */
  readonly name: string;
  readonly query: Query;
  /** A method of a scenario's `db`. */
  readonly verb: string;
  readonly length?: number;
  /** The property that a total is taken of. */
  readonly column?: string;
}

/** A property of an entity, whose TypeScript type says how to spell a constant for it. */
export interface Property {
  readonly entity: string;
  readonly path: readonly string[];
}

export interface Guard {
  readonly kind: 'guard';
  readonly subject: DraftTerm;
  readonly test: DraftTerm;
  readonly property?: Property;
  /** No branch depends on it. It lets a write succeed, or makes one show. */
  readonly isForWrite?: boolean;
  /** The value sat on its threshold. This narrower test keeps it there. */
  readonly edge?: { readonly test: DraftTerm; readonly feature: string };
}

export type Step = Search | Guard;

/** A case in the making. */
export interface Path {
  /** For each argument that has several forms, such as an optional one, the position of the form that is passed. */
  readonly choices: Readonly<Record<string, number>>;
  readonly steps: readonly Step[];
}

export const UNKNOWN: DraftTerm = { kind: 'unknown' };

/** A part of today's date or of the time of day. */
export const CALENDAR: DraftTerm = { kind: 'unknown', isCalendar: true };

export function constant(value: unknown): DraftTerm {
  return { kind: 'constant', value };
}

export function operator(name: string, ...args: DraftTerm[]): DraftTerm {
  return { kind: 'operator', name, args };
}

export function memberAt(row: DraftTerm, { propertyPath, isNullable }: ColumnMetadata): DraftTerm {
  return propertyPath
    .split('.')
    .reduce((of: DraftTerm, key) => ({ kind: 'member', of, key, nullable: isNullable }), row);
}

/** Values by dotted paths, as a filter. */
export function filterOf(values: readonly (readonly [string, DraftTerm])[]): DraftTerm {
  const groups = groupBy(values, ([path]) => path.split('.')[0] ?? '');
  const entries = [...groups].map(([key, group]): [string, DraftTerm] => [
    key,
    group.find(([path]) => path === key)?.[1] ??
      filterOf(group.map(([path, term]) => [path.slice(key.length + 1), term])),
  ]);
  return { kind: 'object', entries };
}

export const IS_NULL = operator('IsNull');
export const NOT_NULL = operator('Not', IS_NULL);

/** The same text for equal terms, steps or paths. Whether a value sat on an edge makes no difference. */
export function keyOf(data: DraftTerm | Query | Step | Path): string {
  return JSON.stringify(data, (key, value: unknown) =>
    key === 'edge' ? undefined : typeof value === 'bigint' ? `${value}n` : value,
  );
}

function partsOf(term: DraftTerm): readonly DraftTerm[] {
  switch (term.kind) {
    case 'constant':
    case 'unknown':
    case 'input':
    case 'result':
    case 'now':
    case 'sql':
      return [];
    case 'member':
      return [term.of];
    case 'later':
      return [term.time, term.by];
    case 'arithmetic':
      return [term.left, term.right];
    case 'text':
      return term.parts;
    case 'call':
      return term.self ? [term.self, ...term.args] : term.args;
    case 'object':
      return term.entries.map(([, value]) => value);
    case 'array':
      return term.items;
    case 'operator':
      return term.args;
    case 'chain':
      return term.calls.flatMap(({ args }) => args);
  }
}

/** The term, and every term inside it. */
export function termsIn(term: DraftTerm): DraftTerm[] {
  return [term, ...partsOf(term).flatMap(termsIn)];
}

export function hasKind(term: DraftTerm, ...kinds: DraftTerm['kind'][]): boolean {
  return termsIn(term).some(({ kind }) => kinds.includes(kind));
}

export function termsOf(step: Step): DraftTerm[] {
  if (step.kind === 'guard') return [step.subject, step.test].flatMap(termsIn);
  const { query } = step;
  return (
    'options' in query ? Object.values(query.options) : query.calls.flatMap(({ args }) => args)
  ).flatMap(termsIn);
}

/** A symbol's own methods, by the JavaScript that they stand for. */
export const SYMBOL_METHODS: Readonly<Record<string, string>> = {
  toLowerCase: 'lower',
  toUpperCase: 'upper',
  length: 'length',
};

/** Calls that a scenario can leave out, since the values that the solver picks come through them the same. */
const CONVERSIONS = new Set([
  'Number',
  'String',
  'BigInt',
  'parseFloat',
  'parseInt',
  'trim',
  'toString',
  'toISOString',
  'getTime',
  'valueOf',
  'new Date',
]);

/** What a conversion is applied to, or else the term itself. */
export function unconverted(term: DraftTerm): DraftTerm {
  const operand = term.kind === 'call' && CONVERSIONS.has(term.name) && (term.self ?? term.args[0]);
  return operand ? unconverted(operand) : term;
}

/** Whether a scenario can say it. */
export function isSolvable(term: DraftTerm): boolean {
  return termsIn(term).every(
    (each) =>
      each.kind !== 'unknown' &&
      (each.kind !== 'call' || CONVERSIONS.has(each.name) || Object.hasOwn(SYMBOL_METHODS, each.name)),
  );
}

/** The path with the guards that `isWanted` picks kept on their thresholds. */
export function onEdges(path: Path, isWanted: (feature: string) => boolean): Path {
  const narrowed = (step: Step): Step =>
    step.kind === 'guard' && step.edge && isWanted(step.edge.feature)
      ? { ...step, test: step.edge.test }
      : step;
  return { ...path, steps: path.steps.map(narrowed) };
}

/** Leaves out the guards that another on the same value implies. The path must be one that a run has taken. */
export function withoutImplied(path: Path): Path {
  const guards = path.steps.filter((step) => step.kind === 'guard');
  const isFixed = ({ test }: Guard): boolean =>
    termsIn(test).every(({ kind }) => kind === 'constant' || kind === 'operator');
  const implies = (strong: Guard, weak: Guard): boolean =>
    strong !== weak &&
    keyOf(strong.subject) === keyOf(weak.subject) &&
    (keyOf(weak.test) === keyOf(NOT_NULL) ||
      (strong.test.kind === 'constant' && weak.test.kind === 'operator' && isFixed(weak)));
  return {
    ...path,
    steps: path.steps.filter(
      (step) => step.kind !== 'guard' || !guards.some((other) => implies(other, step)),
    ),
  };
}
