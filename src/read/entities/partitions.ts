import type { PartitionDescription, UniqueDescription } from '../../dialects/description';
import { isTime } from '../../model/domain';
import { and, conjuncts, nodes, not, or, type Compare, type Expr } from '../../model/expression';
import { groupBy } from '../../model/memo';
import type { Check } from '../../model/schema';
import { conditionIn, isExact, normalForm, partsOf } from './conditions';
import { leaveToDatabase, type RuleReader, type Reading } from './rule-reading';

/** A rule that more partitions have is not modelled for each, which would slow the solver. */
const MOST_PARTITIONS = 16;

/** The rows of one partition, or of several in a row: `from <= key < to`, and other conditions. */
interface Interval {
  readonly others: readonly Expr[];
  readonly from?: Compare;
  readonly to?: Compare;
}

/** What can be modelled of a partition's bound, which all its rows meet. */
function modelledParts(bound: string, reader: RuleReader): Expr[] {
  return partsOf(bound, reader).flatMap(({ condition }) =>
    typeof condition === 'string' ? [] : conjuncts(condition),
  );
}

function intervalOf(parts: readonly Expr[]): Interval {
  const end = (op: string): Compare | undefined =>
    parts.findLast(
      (part): part is Compare => part.kind === 'compare' && part.op === op && part.right.kind === 'constant',
    );
  const [from, to] = [end('>='), end('<')];
  return { from, to, others: parts.filter((part) => part !== from && part !== to) };
}

/** Joins each range to the one that starts where it ends, so that a thousand daily partitions are one condition. */
function joined(intervals: readonly Interval[]): Interval[] {
  const edge = ({ others }: Interval, start: Compare | undefined, isEnd: boolean): string | undefined =>
    start && `${normalForm(and(others))} ${normalForm(start, isEnd)}`;
  const startOf = (each: Interval): string | undefined => edge(each, each.from, false);
  const endOf = (each: Interval): string | undefined => edge(each, each.to, true);
  const [starts, ends] = [
    new Map(intervals.map((each) => [startOf(each), each])),
    new Set(intervals.map(endOf)),
  ];
  for (const known of [starts, ends]) known.delete(undefined);
  return intervals
    .filter((each) => !ends.has(startOf(each)))
    .map((first) => {
      let last = first;
      for (let next = starts.get(endOf(last)); next; next = starts.get(endOf(last))) last = next;
      return { ...first, to: last.to };
    });
}

/** Applications add and drop partitions as time passes, so a time that has none today may have one tomorrow. */
function isByTime(condition: Expr): boolean {
  return nodes(condition).some((node) => node.kind === 'constant' && isTime(node.type));
}

/** That every row has a partition. */
function boundsCheck(key: string, bounds: readonly string[], reader: RuleReader): Reading<Check>[] {
  const { table } = reader;
  const place = { path: `the partitions of ${table.name} in the database` };
  const obstacle = bounds.map((bound) => conditionIn(bound, reader)).find((each) => typeof each === 'string');
  if (obstacle !== undefined)
    leaveToDatabase(reader, place, `The partition bounds on ${key} are not modelled: ${obstacle}`);
  const alternatives = bounds.map((bound) => modelledParts(bound, reader));
  if (alternatives.length === 0 || alternatives.some((parts) => parts.length === 0)) return [];
  const unlike = new Map(alternatives.map((parts) => [normalForm(and(parts)), intervalOf(parts)]));
  const condition = or(
    joined([...unlike.values()]).map(({ others, from, to }) =>
      and([...others, ...[from ?? [], to ?? []].flat()]),
    ),
  );
  const rule = {
    condition,
    text: `a partition takes the row's ${key}`,
    place,
    incidental: isByTime(condition),
  };
  return [{ rule, certain: !rule.incidental && isExact(condition) }];
}

function ownChecks(partitions: readonly PartitionDescription[], reader: RuleReader): Reading<Check>[] {
  const stated = partitions.flatMap((partition) =>
    partition.checks.filter(({ unenforced }) => !unenforced).map((check) => ({ partition, check })),
  );
  return [...groupBy(stated, ({ check }) => check.sql)].flatMap(([sql, alike]) => {
    const names = alike.map(({ partition }) => partition.name);
    const place = { path: `a check on ${names[0]} in the database` };
    const bounds = alike.map(({ partition }) => `(${partition.bound})`).join(' OR ');
    const [test, rows] = [
      conditionIn(sql, reader),
      alike.length > MOST_PARTITIONS ? 'too many partitions have it' : conditionIn(bounds, reader),
    ];
    if (typeof test === 'string' || typeof rows === 'string') {
      const obstacle = [test, rows].find((each) => typeof each === 'string');
      leaveToDatabase(reader, place, `The check (${sql}) of a partition is not modelled: ${obstacle}`);
      return [];
    }
    const condition = or([not(rows), test]);
    const rule = { condition, text: `${sql} in ${names.join(', ')}`, place, incidental: isByTime(rows) };
    return { rule, certain: isExact(condition) };
  });
}

/** A foreign key to a partition is met by a key to the whole table, if all the table's rows are in that partition. */
function referencedChecks(partitions: readonly PartitionDescription[], reader: RuleReader): Reading<Check>[] {
  const [only, other] = partitions.filter(({ referenced }) => referenced);
  const parts = only && !other ? modelledParts(only.bound, reader) : [];
  if (!only || parts.length === 0) return [];
  const place = { path: `${only.name} in the database` };
  const text = `the row is in ${only.name}, which a foreign key refers to`;
  return [{ rule: { condition: and(parts), text, place, incidental: true }, certain: false }];
}

/** The table's partition bounds, and each partition's own checks, as checks on the whole table. */
export function partitionChecks(reader: RuleReader): Reading<Check>[] {
  const { partitioning } = reader.source.real ?? {};
  if (!partitioning) return [];
  const { key, bounds, partitions } = partitioning;
  return [
    ...(bounds ? boundsCheck(key, bounds, reader) : []),
    ...ownChecks(partitions, reader),
    ...referencedChecks(partitions, reader),
  ];
}

/** Each partition's own uniques, as partial uniques. A key that many partitions have is assumed of the whole table. */
export function partitionUniques(reader: RuleReader): Reading<UniqueDescription>[] {
  const stated = (reader.source.real?.partitioning?.partitions ?? []).flatMap(({ bound, uniques }) =>
    uniques.map((unique) => ({ bound, unique })),
  );
  const alike = groupBy(stated, ({ unique }) => JSON.stringify({ ...unique, name: '' }));
  return [...alike.values()].flatMap((each): Reading<UniqueDescription>[] => {
    const bounds = each.slice(0, MOST_PARTITIONS).map(({ bound }) => conditionIn(bound, reader));
    const isApart =
      each.length <= MOST_PARTITIONS &&
      bounds.every((bound) => typeof bound !== 'string' && !isByTime(bound));
    if (!isApart) return each.slice(0, 1).map(({ unique }) => ({ rule: unique, certain: false }));
    return each.map(({ bound, unique }) => ({
      rule: { ...unique, where: unique.where === undefined ? bound : `(${bound}) AND (${unique.where})` },
      certain: true,
    }));
  });
}
