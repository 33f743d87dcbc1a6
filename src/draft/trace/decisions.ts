import {
  constant,
  hasKind,
  IS_NULL,
  isSolvable,
  keyOf,
  NOT_NULL,
  operator,
  termsIn,
  type Guard,
  type DraftTerm,
} from '../path';
import { Trace } from './trace';
import { isObject, isUntouched, termOf, traced, Traced } from './traced';

// Each test of a symbol becomes a guard at once, so its result is a plain boolean on the rest of the path.

const ORDERINGS = {
  '<': { name: 'LessThan', opposite: '>=', mirrored: '>', edge: -1 },
  '<=': { name: 'LessThanOrEqual', opposite: '>', mirrored: '>=', edge: 0 },
  '>': { name: 'MoreThan', opposite: '<=', mirrored: '<', edge: 1 },
  '>=': { name: 'MoreThanOrEqual', opposite: '<', mirrored: '<=', edge: 0 },
} as const;
type Ordering = keyof typeof ORDERINGS;

function isNullish(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

/** Whether the solver chooses it. The clock and the length of a list are fixed on a path. */
function isSymbol({ origin }: Traced): boolean {
  return origin !== undefined && isSolvable(origin.term) && hasKind(origin.term, 'input', 'result');
}

function mayBeNull({ origin }: Traced): boolean {
  return origin !== undefined && 'nullable' in origin.term && origin.term.nullable === true;
}

/** Records the test that held, and offers each other. The keys of `tests` name the outcomes. */
function decide(
  site: number,
  subject: Traced,
  tests: Readonly<Record<string, DraftTerm>>,
  held: string,
  edge?: Guard['edge'],
): void {
  const trace = Trace.current();
  const [test, property] = [tests[held], subject.origin?.property];
  if (!trace || !test) return;
  const guard = (each: DraftTerm): Guard => ({
    kind: 'guard',
    subject: termOf(subject),
    test: each,
    property,
  });
  for (const [outcome, other] of Object.entries(tests))
    if (outcome !== held) trace.offer(site, `${site} ${outcome}`, guard(other));
  trace.outcomes.add(`${site} ${held}`);
  if (edge) trace.note(edge.feature);
  trace.guard({ ...guard(test), edge });
}

export function decideNull(site: number, subject: Traced): void {
  if (!isSymbol(subject) || !mayBeNull(subject)) return;
  decide(site, subject, { null: IS_NULL, set: NOT_NULL }, isNullish(subject.value) ? 'null' : 'set');
}

const FALSY: Readonly<Record<string, unknown>> = { boolean: false, number: 0, bigint: 0n, string: '' };

export function decideTruth(site: number, subject: Traced): void {
  const { value, origin } = subject;
  if (origin?.lengthOf) return decideComparison(site, '>', subject, traced(0), Boolean(value));
  if (!Object.hasOwn(FALSY, typeof value)) return decideNull(site, subject);
  if (origin?.isNeverEmpty) return decideNull(site, subject);
  if (!isSymbol(subject) || (origin?.term.kind === 'call' && origin.term.name === 'toISOString')) return;
  const falsy = constant(FALSY[typeof value]);
  const truthy = typeof value === 'boolean' ? constant(true) : operator('Not', falsy);
  decide(
    site,
    subject,
    { ...(mayBeNull(subject) && { null: IS_NULL }), falsy, truthy },
    value ? 'truthy' : 'falsy',
  );
}

/** Records whether a find operator holds of the subject. */
export function decideTest(site: number, subject: Traced, test: DraftTerm, holds: boolean): void {
  if (!isSymbol(subject) || !isSolvable(test)) return;
  Trace.current()?.note(`${site} ${holds}`);
  const opposite =
    test.kind === 'constant' && typeof test.value === 'boolean'
      ? constant(!test.value)
      : operator('Not', test);
  const isNull = isNullish(subject.value);
  decide(
    site,
    subject,
    { true: test, false: opposite, ...(isNull && { null: IS_NULL }) },
    isNull ? 'null' : String(holds),
  );
}

const MOST_KEYS = 12;

/** Records which key of a table of constants, or which member of an enum, is looked up in `holder`. */
export function decideKey(site: number, key: Traced, holder: unknown): void {
  const [trace, property] = [Trace.current(), key.origin?.property];
  if (!trace || !isSymbol(key) || !isObject(holder)) return;
  const column =
    property &&
    trace.dataSource.getMetadata(property.entity).findColumnWithPropertyPath(property.path.join('.'));
  const isTable = typeof key.value === 'string' && isUntouched(holder) && Object.keys(holder).length > 0;
  const keys: readonly unknown[] = column?.enum ?? (isTable ? Object.keys(holder) : []);
  if (keys.length === 0 || keys.length > MOST_KEYS) return;
  const tests = Object.fromEntries(keys.map((each) => [`key ${String(each)}`, constant(each)]));
  const held = keys.includes(key.value) ? `key ${String(key.value)}` : 'other key';
  if (!column?.enum)
    tests['other key'] = operator('Not', operator('In', { kind: 'array', items: keys.map(constant) }));
  if (isTable) trace.note(`${site} ${held}`);
  decide(site, key, tests, held);
}

/** Records the sign of a comparator's `a - b`. True if the path now fixes it, and it is no tie. */
export function decideSign(site: number, difference: Traced): boolean {
  const term = termOf(difference);
  if (!isSymbol(difference) || term.kind !== 'arithmetic' || term.op !== '-') return false;
  const tests = {
    '-1': operator('LessThan', term.right),
    '1': operator('MoreThan', term.right),
    '0': term.right,
  };
  const sign = String(Math.sign(Number(difference.value)));
  decide(site, new Traced(difference.value, { term: term.left }), tests, sign);
  if (sign !== '0') Trace.current()?.note(`${site} sorted`);
  return sign !== '0';
}

/** A list's length is fixed on a path, so the way across a threshold is a list of another length. */
function decideLength(site: number, { value, origin }: Traced, threshold: number, op: string): void {
  const trace = Trace.current();
  if (!trace || !origin?.lengthOf) return;
  const beside = op === '>' || op === '<=' ? threshold + 1 : threshold === 0 ? 1 : threshold - 1;
  for (const length of [threshold, beside]) {
    const outcome = `${site} length ${length} of ${threshold}`;
    if (length === value) trace.note(outcome);
    else trace.offerLength(site, outcome, origin.lengthOf, length);
  }
}

/** The difference of two times against a constant, as one time against the other. */
function asTimes(subject: Traced, other: Traced): [Traced, Traced] | undefined {
  let [term, by] = [termOf(subject), Number(other.value)];
  while (
    term.kind === 'arithmetic' &&
    term.op === '/' &&
    term.right.kind === 'constant' &&
    Number(term.right.value) > 0
  )
    [term, by] = [term.left, by * Number(term.right.value)];
  if (term.kind !== 'arithmetic' || term.op !== '-' || subject.origin?.time === undefined || other.origin)
    return undefined;
  return [
    new Traced(subject.value, { term: term.left, time: 0 }),
    new Traced(other.value, { term: { kind: 'later', time: term.right, by: constant(by) }, time: 0 }),
  ];
}

function decideOrder(site: number, op: Ordering, subject: Traced, other: Traced, holds: boolean): void {
  const trace = Trace.current();
  const bound = termOf(other);
  const isNumeric = typeof subject.value === 'number' && subject.origin?.time === undefined;
  const scale = Math.max(subject.origin?.scale ?? 0, other.origin?.scale ?? 0);
  const rounded = (value: unknown): number => Number(Number(value).toFixed(scale));
  const isOnGrid = [subject, other].every(({ value }) => rounded(value) === value);
  const unit = rounded(10 ** -scale);
  const threshold = !other.origin && isNumeric ? ` of ${keyOf(bound)}` : '';
  const tests: Record<string, DraftTerm> = isNullish(subject.value) ? { null: IS_NULL } : {};
  let edge: Guard['edge'];
  for (const side of [true, false]) {
    const { name, edge: step } = ORDERINGS[side ? op : ORDERINGS[op].opposite];
    tests[side + threshold] = operator(name, bound);
    if (!isNumeric || (step !== 0 && !isOnGrid)) continue;
    const moved: DraftTerm = {
      kind: 'arithmetic',
      op: step < 0 ? '-' : '+',
      left: bound,
      right: constant(unit),
    };
    const test =
      step === 0
        ? bound
        : bound.kind === 'constant'
          ? constant(rounded(Number(bound.value) + step * unit))
          : moved;
    const feature = `${site} edge ${side}${threshold}`;
    if (subject.value === (step === 0 ? other.value : rounded(Number(other.value) + step * unit)))
      edge = { test, feature };
    else trace?.offer(site, feature, { kind: 'guard', subject: termOf(subject), test }, true);
  }
  trace?.note(`${site} ${holds}`);
  decide(site, subject, tests, isNullish(subject.value) ? 'null' : holds + threshold, edge);
}

/** Records that `left op right` gave `holds`. */
export function decideComparison(
  site: number,
  op: string,
  left: Traced,
  right: Traced,
  holds: boolean,
): void {
  if ([left, right].some(({ origin }) => origin && termsIn(origin.term).some((term) => 'isCalendar' in term)))
    Trace.current()?.calendarSites.add(site);
  const ordering = Object.hasOwn(ORDERINGS, op) ? (op as Ordering) : undefined;
  const rank = (side: Traced): number => (isSymbol(side) ? 2 : side.origin?.lengthOf ? 1 : 0);
  if (rank(right) > rank(left))
    return decideComparison(site, ordering ? ORDERINGS[ordering].mirrored : op, right, left, holds);
  if (left.origin?.lengthOf) return decideLength(site, left, Number(right.value), op);
  if (!isSymbol(left) || !isSolvable(termOf(right))) return;
  if (isNullish(right.value)) {
    const isAlwaysSame = right.value === undefined && op.length === 3 && !left.origin?.isDocument;
    if (isAlwaysSame) return;
    Trace.current()?.note(`${site} ${holds}`);
    decideNull(site, right);
    return decideNull(site, left);
  }
  const [subject, other] = asTimes(left, right) ?? [left, right];
  if (ordering) decideOrder(site, ordering, subject, other, holds);
  else decideTest(site, subject, termOf(other), op.startsWith('!') !== holds);
}
