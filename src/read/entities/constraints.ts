import { analyze } from '../../analyze/analyze';
import type { CheckDescription } from '../../dialects/description';
import { columnsIn, listAssumptions } from '../../model/assumptions';
import type { Field, Rule } from '../../model/domain';
import { rowFault } from '../../model/evaluate/integrity';
import { compare, or } from '../../model/expression';
import { hintsOf, withHints } from '../../model/hints';
import type { Place } from '../../model/problem';
import type { Check, ColumnRule, Table } from '../../model/schema';
import { columnRef } from '../typing';
import { conditionIn, isExact, normalForm, partsOf, restates } from './conditions';
import { distinct } from './distinct';
import { foreignKeysOf } from './foreign-keys';
import { withCheckedLengths } from './lengths';
import { settle } from './narrow';
import { partitionChecks } from './partitions';
import { patternRule } from './pattern-check';
import { inDatabase, leaveToDatabase, type RuleReader, type Reading } from './rule-reading';
import { uniquesOf } from './uniques';

/** What can be modelled of a check, and why the rest cannot. */
interface ReadCheck {
  readonly stated: CheckDescription;
  readonly rules: readonly (Check | ColumnRule)[];
  readonly obstacle?: string;
}

const isCheck = (rule: Check | ColumnRule): rule is Check => 'condition' in rule;

function meaningOf(rule: Check | ColumnRule): string {
  return isCheck(rule) ? normalForm(rule.condition) : `${rule.column} ${rule.rule.name}`;
}

function readCheck(stated: CheckDescription, reader: RuleReader): ReadCheck {
  const { sql: whole, place } = stated;
  if (stated.lossy)
    return { stated, rules: [], obstacle: "the database's catalog does not show all its characters" };
  const isWhole = reader.source.asFirstRead || patternRule(whole, reader);
  const parts = isWhole ? [{ sql: whole, condition: conditionIn(whole, reader) }] : partsOf(whole, reader);
  const read = parts.map(({ sql, condition }) =>
    typeof condition === 'string' ? (patternRule(sql, reader) ?? condition) : { condition, text: sql, place },
  );
  return {
    stated,
    rules: read.filter((each) => typeof each !== 'string'),
    obstacle: read.find((each) => typeof each === 'string'),
  };
}

/** Whether the check is on one column that has a list of values, and all of them pass. SQLite's enums are such. */
function isImplied(check: Check, { table, dialect, source }: RuleReader): boolean {
  const [name = '', ...others] = new Set(columnsIn(check.condition));
  const column = table.columns.get(name);
  if (!column?.oneOf || others.length > 0 || analyze(check.condition).clocks.length > 0) return false;
  // The list may come from a validator that does not always apply.
  if (hintsOf(column).conditional && !source.asFirstRead) return false;
  const alone = { ...table, checks: [check] };
  return [...column.oneOf, ...(column.nullable ? [null] : [])].every(
    (value) => rowFault(alone, new Map([[name, value]]), { now: 0n, dialect }) === undefined,
  );
}

/**
 * An entity's check is certain only if the database has it too. Where TypeORM creates no checks, it is the
 * application's own promise, as a validator is, unless a migration made one of that name.
 */
function readChecks(reader: RuleReader): Reading<Check | ColumnRule>[] {
  const { declared, real, name: table, asFirstRead } = reader.source;
  const own = distinct(declared?.checks ?? [], ({ name, sql }) => [name, sql]).map((each) =>
    readCheck(each, reader),
  );
  const isRestated = ({ name, sql }: CheckDescription): boolean =>
    own.some(({ stated }) => stated.name === name && restates(sql, stated.sql, reader));
  const listed = inDatabase(real?.checks ?? [], table).filter((check) => !asFirstRead || !isRestated(check));
  const actual = distinct(listed, ({ sql, unenforced }) => [sql, unenforced]).map((each) =>
    readCheck(each, reader),
  );
  const promised = own.filter(
    ({ stated }) => reader.dialect.skipsEntityChecks && !listed.some(({ name }) => name === stated.name),
  );
  const enforced = new Set(
    [...actual, ...promised].flatMap(({ stated, rules }) => (stated.unenforced ? [] : rules.map(meaningOf))),
  );
  const declaredMeanings = new Set(own.flatMap(({ rules }) => rules.map(meaningOf)));

  const warn = ({ name, sql, place }: { name: string; sql: string; place?: Place }, obstacle: string): void =>
    leaveToDatabase(
      reader,
      place,
      `The check ${name ? `${name} ` : ''}(${sql}) is not modelled: ${obstacle}`,
    );
  for (const { stated, obstacle } of own) if (obstacle !== undefined) warn(stated, obstacle);
  for (const { stated, obstacle } of actual) {
    const isReported = own.some((each) => each.stated.name === stated.name && each.obstacle !== undefined);
    if (obstacle !== undefined && !stated.unenforced && !isReported) warn(stated, obstacle);
  }

  const added = actual.flatMap(({ stated, rules }) =>
    isRestated(stated)
      ? rules
          .filter((rule) => !declaredMeanings.has(meaningOf(rule)))
          .map((rule) => ({ ...rule, incidental: true }))
      : rules,
  );
  return [...own.flatMap(({ rules }) => rules), ...added].map((rule) => ({
    rule,
    certain:
      asFirstRead ||
      ((!real || enforced.has(meaningOf(rule))) && (!isCheck(rule) || isExact(rule.condition))),
  }));
}

/** An enum whose members cannot all be read has no list of values. The members that can be read are assumed. */
function legibleMembers({ source, table }: RuleReader): Reading<Check>[] {
  return (source.real?.columns ?? []).flatMap(({ name, type: { lossy, members = [] } }) => {
    const column = table.columns.get(name);
    const legible = members.map(String).filter((member) => !member.includes('?'));
    if (!lossy || column?.domain.kind !== 'string' || column.oneOf || legible.length === 0) return [];
    const own = columnRef(table.name, column);
    const condition = or(
      legible.map((value) => compare(own, '=', { kind: 'constant', value, type: own.type })),
    );
    return {
      rule: { condition, text: `${name} is a member of its enum`, place: column.place },
      certain: false,
    };
  });
}

function withPatterns<Ruled extends Field>(field: Ruled, patterns: readonly Rule[]): Ruled {
  const rules = distinct([...(field.rules ?? []), ...patterns], (rule) => rule.name);
  const { conditional, ...hints } = hintsOf(field);
  return withHints(
    { ...field, ...settle({ ...field, rules }) },
    {
      ...hints,
      conditional: conditional && { without: () => withPatterns(conditional.without(), patterns) },
    },
  );
}

/**
 * The table with its checks, and with its assumptions of every kind. A check that matches a column against a pattern
 * becomes that column's rule.
 */
export function withChecks(reader: RuleReader): Table {
  const { source, table, findings } = reader;
  const warned = findings.warnings.length;
  const read = [...readChecks(reader), ...partitionChecks(reader), ...legibleMembers(reader)];
  const rulesOf = (certain: boolean): (Check | ColumnRule)[] =>
    read.filter((each) => each.certain === certain).map(({ rule }) => rule);
  const needed = (checks: readonly Check[]): Check[] => checks.filter((check) => !isImplied(check, reader));
  const [certain, assumed] = [rulesOf(true), rulesOf(false)];

  const columns = new Map(table.columns);
  for (const [name, column] of columns) {
    const patterns = certain.flatMap((each) => (!isCheck(each) && each.column === name ? each.rule : []));
    const ruled = patterns.length > 0 ? withPatterns(column, patterns) : column;
    columns.set(name, withCheckedLengths(ruled, certain.filter(isCheck)));
  }
  const checks = distinct([...table.checks, ...needed(certain.filter(isCheck))], (check) => check.condition);
  const assumptions = {
    uniques: uniquesOf(reader, 'assumed'),
    foreignKeys: foreignKeysOf(source, 'assumed'),
    checks: distinct(needed(assumed.filter(isCheck)), (check) => check.condition),
    columnRules: assumed.flatMap((rule) => (isCheck(rule) ? [] : rule)),
  };
  return {
    ...table,
    columns,
    checks,
    ...(listAssumptions(assumptions).length > 0 && { assumed: assumptions }),
    ...(findings.warnings.length > warned && { hasUnmodelledRules: true }),
  };
}
