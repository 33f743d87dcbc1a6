import { constant, type Query } from '../path';
import { perform, type Invocation } from './frame';
import {
  foundList,
  foundNumber,
  foundOrNot,
  foundRawRow,
  foundRow,
  isCondition,
  isExpressible,
  requireNoneOfKnownPart,
  rowWithKey,
  soleKeyOf,
  unknownResult,
  type Asked,
} from './searches';
import { Trace, type Write } from './trace';
import { arrayOf, promising, traced, type Traced } from './traced';
import { noteWrites } from './writes';

export type Reading = (asked: Asked, value: unknown, column?: string) => Traced;

function withoutPage(query: Query): Query {
  const isKept = (name: string): boolean =>
    !/^(skip|take|limit|offset|order|orderBy|addOrderBy|relations)$/.test(name);
  if ('calls' in query) return { ...query, calls: query.calls.filter(({ method }) => isKept(method)) };
  return {
    ...query,
    options: Object.fromEntries(Object.entries(query.options).filter(([name]) => isKept(name))),
  };
}

const list: Reading = (asked, rows) => foundList(asked, (rows ?? []) as unknown[]);
const count: Reading = (asked, value) =>
  foundNumber({ ...asked, query: withoutPage(asked.query) }, value, 'count');
const exists: Reading = (asked, value) => (foundOrNot(asked, value === true, 'some'), traced(value));
const total =
  (verb: string): Reading =>
  (asked, value, column) =>
    foundNumber(asked, value, verb, column);
const listAndCount: Reading = (asked, value) => {
  const pair = (value ?? []) as unknown[];
  return arrayOf([list(asked, pair[0]), count(asked, pair[1])], pair);
};

/** How to record what each method gives. `By` and `OrFail` are left off the names. */
export const READINGS = new Map<string, Reading>(
  Object.entries({
    findOne: foundRow,
    getOne: foundRow,
    getRawOne: foundRawRow,
    find: list,
    getMany: list,
    getRawMany: (asked, rows) => foundList(asked, (rows ?? []) as unknown[], 'rawMany'),
    findAndCount: listAndCount,
    getManyAndCount: listAndCount,
    count,
    getCount: count,
    exist: exists,
    exists,
    getExists: exists,
    ...Object.fromEntries(['sum', 'average', 'minimum', 'maximum'].map((verb) => [verb, total(verb)])),
  } satisfies Record<string, Reading>),
);

/** Makes the call, and records its result when that arrives. A query that fails has found nothing. */
export function following(call: Invocation, record: (value: unknown) => Traced): Traced {
  let result: Traced | undefined;
  const promise = Promise.resolve(perform(call).value).then(
    (value) => ((result = record(value)), value),
    (error: unknown) => {
      record(undefined);
      Trace.current()?.noteFailure(error);
      throw error;
    },
  );
  return promising(promise, () => result);
}

export function read(call: Invocation, asked: Asked, reading: Reading, column?: string): Traced {
  if (isCondition(asked)) return following(call, (value) => reading(asked, value, column));
  asked.trace.unfollowedSites.add(asked.site);
  return following(call, (value) => {
    if ([value].flat(2).every((part) => !part)) requireNoneOfKnownPart(asked);
    return unknownResult(value);
  });
}

/** How many rows a statement has touched. Plain SQL gives `[rows, count]` on PostgreSQL. Some drivers do not count. */
function affectedBy(result: unknown): unknown {
  const { affected, affectedRows, 1: rowCount } = Object(result) as Record<string, unknown>;
  return affected ?? affectedRows ?? rowCount;
}

/** Only a SELECT passes over soft-deleted rows. */
function withDeleted(query: Query): Query {
  if ('options' in query) return { ...query, options: { ...query.options, withDeleted: constant(true) } };
  const others = query.calls.filter(({ method }) => method !== 'withDeleted');
  return { ...query, calls: [{ method: 'withDeleted', args: [] }, ...others] };
}

/** An update or a delete, whose `affected` tells whether there was a row. */
export function change(call: Invocation, given: Asked, values: Write['values']): Traced {
  const asked = given.entity.deleteDateColumn ? { ...given, query: withDeleted(given.query) } : given;
  const key = soleKeyOf(asked);
  const row = rowWithKey(asked, key);
  // A row that another refers to was there from the start, whatever has been written to its table since.
  const isAsked = !row && (key?.kind === 'member' ? isExpressible(asked) : isCondition(asked));
  const [write] = noteWrites(asked, [{ values, row, isOpenEnded: !isAsked && !key }]);
  return following(call, (result) => {
    const isFound = affectedBy(result) !== 0;
    const found = isAsked ? foundOrNot(asked, isFound, 'one') : undefined;
    if (write && found && isFound) write.row = found;
    return traced(result);
  });
}
