import type { UniqueDescription } from '../../dialects/description';
import { isDeterministic } from '../../model/collation';
import { and, isNull, nodes, type Expr } from '../../model/expression';
import { memo } from '../../model/memo';
import { columnOf, type Column, type Unique } from '../../model/schema';
import { tokenize } from '../sql/tokens';
import { findName } from '../suggest';
import { columnRef } from '../typing';
import { conditionIn, isExact, normalForm, restates } from './conditions';
import { distinct } from './distinct';
import { exclusionUniques } from './exclusions';
import { noFindings } from './findings';
import { generatedAs, hasExactExpression } from './generated-columns';
import { partitionUniques } from './partitions';
import { inDatabase, leaveToDatabase, type RuleReader, type Reading } from './rule-reading';

/** Each such column doubles the number of uniques that stand for the index. */
const MOST_NULLS_EQUAL = 4;

function columnsIn(sql: string, { table, dialect }: RuleReader): string[] {
  return tokenize(sql, dialect)
    .filter(({ kind }) => kind === 'word' || kind === 'quoted')
    .flatMap(({ text }) => findName(text, table.columns) ?? [])
    .filter((name) => !columnOf(table, name).derived);
}

/** Whether texts that differ may be equal in the column. */
function isLoose({ domain }: Column): boolean {
  return domain.kind === 'string' && !isDeterministic(domain.collation);
}

/** Whether rows that agree in the columns also agree in the value. `'a'` may equal `'A'`, while their hashes differ. */
function keepsEquality(sql: string, reader: RuleReader): boolean {
  const loose = columnsIn(sql, reader).some((name) => isLoose(columnOf(reader.table, name)));
  return !loose || /^[\s(]*(lower|upper|lcase|ucase)\s*\(/i.test(sql);
}

/** Whether the value is NULL only if a column that it reads is. */
function isNullOnlyWithColumn(sql: string, reader: RuleReader): boolean {
  const test = conditionIn(`(${sql}) IS NULL`, reader);
  if (typeof test === 'string' || test.kind !== 'isNull' || /\b(case|if|iif|nullif)\b/i.test(sql))
    return false;
  return nodes(test.operand).every((node) =>
    node.kind === 'arithmetic' ? '+-*'.includes(node.op) : node.kind !== 'constant' || node.value !== null,
  );
}

/** The unique for only the rows in which a value is not NULL. Rows that agree in the value's columns collide there. */
function whereSet(unique: UniqueDescription, sql: string, from: readonly string[]): UniqueDescription {
  const conditions = [...(unique.where === undefined ? [] : [`(${unique.where})`]), `(${sql}) IS NOT NULL`];
  return { ...unique, nullsEqual: [...(unique.nullsEqual ?? []), ...from], where: conditions.join(' AND ') };
}

/** A unique on expressions, as one on the columns that they read. */
function throughExpressions(
  stated: Reading<UniqueDescription>,
  reader: RuleReader,
): Reading<UniqueDescription> {
  return (stated.rule.expressions ?? []).reduce(({ rule, certain }, written) => {
    const sql = written.replace(/\s+COLLATE\s+("[^"]*"|\w+)$/i, '');
    const isKept = certain && keepsEquality(sql, reader);
    if (isNullOnlyWithColumn(sql, reader)) return { rule, certain: isKept };
    const isReadable = typeof conditionIn(`(${sql}) IS NULL`, reader) !== 'string';
    if (!isReadable) return { rule, certain: false };
    return { rule: whereSet(rule, sql, columnsIn(sql, reader)), certain: isKept };
  }, stated);
}

/**
 * A unique on a generated column, as one on the columns that it is computed from: rows that agree in those agree in
 * it. MySQL has no partial index, and this is how its applications write one.
 */
function throughGenerated(
  stated: Reading<UniqueDescription>,
  reader: RuleReader,
): Reading<UniqueDescription> {
  const { source, table } = reader;
  return stated.rule.columns.reduce((sofar, name) => {
    const sql = generatedAs(source, name);
    if (sql === undefined || !table.columns.has(name)) return sofar;
    const [column, from] = [columnOf(table, name), columnsIn(sql, reader)];
    const rule = {
      ...sofar.rule,
      columns: [...new Set([...sofar.rule.columns.filter((each) => each !== name), ...from])],
      stricter: `compares the generated column ${name}`,
    };
    const isReadable = typeof conditionIn(`(${sql}) IS NULL`, reader) !== 'string';
    const readsGenerated = tokenize(sql, reader.dialect).some(({ text }) => table.columns.get(text)?.derived);
    const isKept = keepsEquality(sql, reader) || (isReadable && isLoose(column));
    return {
      rule: column.nullable
        ? whereSet(rule, sql, from)
        : { ...rule, nullsEqual: [...(rule.nullsEqual ?? []), ...from] },
      certain: sofar.certain && isKept && !readsGenerated && hasExactExpression(source, name),
    };
  }, stated);
}

/** Where NULLs count as equal: for each set of such columns, the rows that lack just those differ in the rest. */
function withNullsEqual(unique: Unique, nullable: readonly Column[], table: string): Unique[] {
  return nullable.reduce(
    (sofar: Unique[], column) =>
      sofar.flatMap((each) => {
        const missing: Expr = isNull(columnRef(table, column));
        const columns = each.columns.filter((name) => name !== column.name);
        return [each, { ...each, columns, where: and([...(each.where ? [each.where] : []), missing]) }];
      }),
    [unique],
  );
}

function readUnique(stated: Reading<UniqueDescription>, reader: RuleReader): Reading<Unique>[] {
  const { table, source } = reader;
  const read = throughGenerated(source.asFirstRead ? stated : throughExpressions(stated, reader), reader);
  const { name, columns, where, nullsEqual = [], stricter, place } = read.rule;
  const warn = (cause: string): void => leaveToDatabase(reader, place, `The unique index ${name} ${cause}`);
  const condition = where === undefined ? undefined : conditionIn(where, reader);
  if (typeof condition === 'string')
    warn(
      `is applied to every row where that is possible, since its condition (${where}) is not modelled: ${condition}`,
    );

  const nullable = [...table.columns.values()].filter(
    (each) => each.nullable && nullsEqual.includes(each.name),
  );
  const unique = { columns, ...(typeof condition === 'object' && { where: condition }), place };
  const all = withNullsEqual(unique, nullable.slice(0, MOST_NULLS_EQUAL), table.name);
  const keyed = all.filter((each) => each.columns.length > 0);
  const isWhole = keyed.length === 2 ** nullable.length;
  const missed = stricter ?? (isWhole ? undefined : 'takes NULLs as equal');
  if (missed) warn(`${missed}, which is not modelled`);
  const certain = read.certain && typeof condition !== 'string' && (!condition || isExact(condition));
  return keyed.map((rule) => ({ rule, certain }));
}

const keyOf = (columns: readonly string[]): string => JSON.stringify(columns.toSorted());

/** Whether rows that meet the one unique also meet the other. */
function implies(one: Unique, other: Unique): boolean {
  const coversRows = !one.where || (other.where && normalForm(one.where) === normalForm(other.where));
  return Boolean(coversRows) && one.columns.every((column) => other.columns.includes(column));
}

/** An entity's unique is certain only if the database has it too, under any name. */
function readUniques(reader: RuleReader): Reading<Unique>[] {
  const { declared, real, asFirstRead } = reader.source;
  const own = distinct(declared?.uniques ?? [], ({ name }) => name);
  const isRestated = (unique: UniqueDescription): boolean =>
    !unique.stricter &&
    !unique.nullsEqual?.length &&
    own.some(
      (other) =>
        other.name === unique.name &&
        keyOf(other.columns) === keyOf(unique.columns) &&
        restates(unique.where, other.where, reader),
    );
  const realKey = real?.primaryKey.length ? [{ name: 'the primary key', columns: real.primaryKey }] : [];
  const listed = [
    ...[...(real?.uniques ?? []), ...realKey].map((rule) => ({ rule, certain: true })),
    ...partitionUniques(reader),
  ];
  const quiet = { ...reader, findings: noFindings() };
  const declaredRules = own.flatMap((rule) => readUnique({ rule, certain: true }, reader));
  const actual = listed.flatMap(({ rule: stated, certain }) =>
    inDatabase([stated], reader.table.name).flatMap((rule) => {
      const restated = isRestated(rule);
      return readUnique({ rule, certain }, restated ? quiet : reader).map((each) => ({ ...each, restated }));
    }),
  );

  const enforced = actual.filter(({ certain }) => certain).map(({ rule }) => rule);
  const isNew = (unique: Unique): boolean =>
    !declaredRules.some(({ rule }) => implies(rule, unique) && implies(unique, rule));
  return [
    ...declaredRules.map(({ rule, certain }) => ({
      rule,
      certain: certain && (!real || enforced.some((each) => implies(each, rule))),
    })),
    ...actual.flatMap(({ rule, certain, restated }) => {
      if (!restated) return { rule, certain };
      return !asFirstRead && certain && isNew(rule) ? { rule: { ...rule, incidental: true }, certain } : [];
    }),
  ];
}

/** Remembered, so that each warning is given once. */
const readingsOf = memo((reader: RuleReader): Reading<Unique>[] => {
  const { source, table } = reader;
  const read = source.asFirstRead
    ? readUniques(reader).map(({ rule }) => ({ rule, certain: true }))
    : [...readUniques(reader), ...exclusionUniques(reader)];
  return read.filter(({ rule }) => keyOf(rule.columns) !== keyOf(table.primaryKey));
});

/** The certain uniques, or the assumed ones. Some stand for exclusion constraints. */
export function uniquesOf(reader: RuleReader, kind: 'certain' | 'assumed' = 'certain'): Unique[] {
  const chosen = readingsOf(reader).filter(({ certain }) => certain === (kind === 'certain'));
  return distinct(
    chosen.map(({ rule }) => rule),
    ({ columns, where }) => [keyOf(columns), where],
  );
}
