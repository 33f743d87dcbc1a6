import { analyze } from '../analyze/analyze';
import type { Case, Guard, Search, Step } from '../model/case';
import { and, conjuncts, integer, TRUE, type Expr } from '../model/expression';
import { sqlOf } from '../model/printer';
import type { Schema } from '../model/schema';
import { countRange, wantedCount } from '../plan/counts';
import { hitsKey } from '../plan/goals';
import { edgeOf } from './edges';
import { decisiveTests, normal, opposite } from './logic';
import { isAboutKeyedRows, namesOwner, sitesOf, type Site } from './sites';
import { innerSearches, varietiesOf } from './variety';
import { expressionKey } from '../analyze/key';

/** Something more that a case can ask for, to make its test stronger. */
export interface BoundaryTarget {
  readonly kind: 'count' | 'edge' | 'near miss';
  /** The case's step that it strengthens. */
  readonly step: Step;
  /** The count or the condition of that step. */
  readonly subject: string;
  /** A count's step takes the place of the case's own. Other steps are added. */
  readonly steps: readonly Step[];
  /** It makes two sides of a comparison equal. */
  readonly touches?: boolean;
  /** It is the same row under another owner or tenant, which a query that forgets its scope would give away. */
  readonly crossesOwners?: boolean;
  /** It is not worth asking the solver for. */
  readonly hopeless?: boolean;
}

/** "At most a million" is no reason to write a million rows. */
const MOST_ADDED_ROWS = 1000;

/** The number of hits on the edge of a constant count. */
function edgeCount(search: Search): number | undefined {
  const wanted = wantedCount(search);
  if (!wanted) return undefined;
  const { least, most } = countRange(search);
  if (search.count.op === '!=' && wanted.ceiling > 0) return wanted.ceiling - 1;
  return most < Infinity ? most : least;
}

/** Whether the search reads no input, and so hits the same rows for every case of a state. */
export function isGlobal(step: Step): boolean {
  return step.kind === 'search' && analyze(step.query).inputs.size === 0;
}

function countTargets(search: Search): BoundaryTarget[] {
  const { op, value } = search.count;
  const { least, most } = countRange(search);
  // "Some member" is no reason for a state to have just one, which would leave no room for other cases' own.
  if (op === '=' || least === most || (search.purpose === 'find' && isGlobal(search))) return [];
  const hits = edgeCount(search);
  const beside: Expr = { kind: 'arithmetic', op: op === '>' ? '+' : '-', left: value, right: integer(1) };
  const edge = hits === undefined ? (op === '<=' || op === '>=' ? value : beside) : integer(hits);
  const steps = [{ ...search, count: { op: '=', value: edge } } as const];
  const hopeless = hits !== undefined && hits - least > MOST_ADDED_ROWS;
  return [{ kind: 'count', step: search, subject: `${op} ${sqlOf(value)}`, steps, hopeless }];
}

function edgeTargets(step: Step, condition: Expr, stepFor: (instead: Expr) => Step): BoundaryTarget[] {
  return decisiveTests(condition).flatMap(({ test, given }): BoundaryTarget[] => {
    const edge = edgeOf(test);
    if (!edge) return [];
    const steps = [stepFor(and([...given, edge.condition]))];
    return [{ kind: 'edge', step, subject: sqlOf(test), steps, touches: edge.touches }];
  });
}

function guardTargets(guard: Guard): BoundaryTarget[] {
  return edgeTargets(guard, normal(guard.condition), (condition) => ({ ...guard, condition }));
}

function nearMisses(search: Search, site: Site, schema: Schema): BoundaryTarget[] {
  const { least } = countRange(search);
  const hopeless = least > 0 && site.filters && isAboutKeyedRows(site, schema);
  const crossesOwners = namesOwner(site, search, schema);
  // Where a row counts once however often it is joined, a near miss is of no use on a row that is a hit anyway.
  const beyond: Search[] =
    search.query.distinct && site.filters && least > 0
      ? [{ ...site.replaced(TRUE), count: { op: '>', value: integer(least) } }]
      : [];
  const target = (subject: Expr, miss: Expr, touches?: boolean): BoundaryTarget => {
    const steps = [site.replaced(miss), ...beyond];
    return {
      kind: 'near miss',
      step: search,
      subject: sqlOf(subject),
      steps,
      touches,
      hopeless,
      crossesOwners,
    };
  };
  const targets = decisiveTests(site.condition).flatMap(({ test, given }) => {
    const edge = edgeOf(opposite(test));
    if (edge) return [target(test, and([...given, edge.condition]), edge.touches)];
    // The alternatives of an OR all fail on the same row.
    const isAlternative = site.condition.kind === 'or' && site.condition.operands.includes(test);
    return isAlternative ? [] : [target(test, and([...given, opposite(test)]))];
  });
  return targets.length > 0 ? targets : [target(site.condition, opposite(site.condition))];
}

function searchTargets(search: Search, schema: Schema): BoundaryTarget[] {
  const mayHit = countRange(search).most > 0 && edgeCount(search) !== 0;
  return [
    ...countTargets(search),
    ...sitesOf(search, schema).flatMap((site) => [
      ...(mayHit || !site.filters ? edgeTargets(search, site.condition, site.replaced) : []),
      ...nearMisses(search, site, schema),
    ]),
  ];
}

/** The near misses of the step's subqueries, and the rows that tell its aggregates, joins and DISTINCT from others. */
function structureTargets(step: Step, schema: Schema): BoundaryTarget[] {
  const inner = innerSearches(step).flatMap(({ search, own }) => {
    const keys = new Set(conjuncts(normal(own)).map(expressionKey));
    return sitesOf(search, schema)
      .filter(({ condition }) => conjuncts(condition).every((test) => keys.has(expressionKey(test))))
      .flatMap((site) => nearMisses(search, site, schema));
  });
  const varieties = varietiesOf(step, schema).map(({ subject, step: added }): BoundaryTarget => ({
    kind: 'near miss',
    step,
    subject,
    steps: [added],
  }));
  return [...varieties, ...inner.map((target) => ({ ...target, step }))];
}

function rank({ kind, touches, crossesOwners }: BoundaryTarget): number {
  return [crossesOwners, kind === 'count', touches, true].indexOf(true);
}

/** A case's targets. Of two that exclude each other, the earlier is worth more. */
export function targetsOf({ steps }: Case, schema: Schema): BoundaryTarget[] {
  const all = steps
    .filter(({ written }) => written !== undefined)
    .flatMap((step) => [
      ...(step.kind === 'guard' ? guardTargets(step) : searchTargets(step, schema)),
      ...structureTargets(step, schema),
    ]);
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && seen.add(key).size > 0;
  return all
    .filter((target) => target.kind === 'count' || isNew(target.steps.map(hitsKey).join()))
    .sort((a, b) => rank(a) - rank(b));
}

/** The case with the targets as steps of its own. */
export function strengthen(each: Case, targets: readonly BoundaryTarget[]): Case {
  const counts = new Map(
    targets.flatMap(({ kind, step, steps }) => (kind === 'count' ? [[step, steps]] : [])),
  );
  const added = targets.flatMap(({ kind, steps }) => (kind === 'count' ? [] : steps));
  return { ...each, steps: [...each.steps.flatMap((step) => counts.get(step) ?? step), ...added] };
}
