import { ignoresCase } from '../../model/collation';
import type { Rule } from '../../model/domain';
import type { Table } from '../../model/schema';
import type { Dialect } from '../../dialects/dialect';
import { findName } from '../suggest';
import { attempt } from './findings';

const NAME = '["`]?([^\\s"`]+)["`]?';
/** With its brackets and casts taken out: `[name IS NULL OR] name ~ 'pattern'`. */
const PATTERN_CHECK = new RegExp(
  `^(?:${NAME} IS NULL OR )?${NAME} (!?~\\*?|(?:NOT )?(?:REGEXP|RLIKE)) '((?:[^']|'')*)'$`,
  'i',
);

const CLASSES: Readonly<Record<string, string>> = {
  alpha: 'A-Za-z',
  digit: '0-9',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  xdigit: '0-9A-Fa-f',
};

function bare(sql: string): string {
  const outsideStrings = /('(?:[^']|'')*')|(?:[()\s]|::(?:text|citext|bpchar|character varying))+|(!?~\*?)/g;
  return sql
    .replace(
      outsideStrings,
      (_, text?: string, operator?: string) => text ?? (operator ? ` ${operator} ` : ' '),
    )
    .replace(/('(?:[^']|'')*')| +/g, (_, text?: string) => text ?? ' ')
    .trim();
}

/** Undefined where JavaScript would read the pattern differently. */
function toRegExp(pattern: string, flags: string): RegExp | undefined {
  const source = pattern.replace(/\[:(\w+):\]/g, (whole, name: string) => CLASSES[name] ?? whole);
  return /\[[:.=]\w+[:.=]\]|\\[AbBmMyYZzhpP]/.test(source)
    ? undefined
    : attempt(() => new RegExp(source, flags));
}

/** A check that matches one text column against a regular expression, as a rule on that column. */
export function patternRule(
  sql: string,
  table: Table,
  dialect: Dialect,
): { column: string; rule: Rule } | undefined {
  const [, guarded, name = '', operator = '', quoted = ''] = PATTERN_CHECK.exec(bare(sql)) ?? [];
  const column = table.columns.get(findName(name, table.columns) ?? '');
  if (column?.domain.kind !== 'string' || (guarded ?? name) !== name) return undefined;
  const text = quoted.replaceAll("''", "'");
  const caseless = operator.endsWith('*') || ignoresCase(column.domain.collation);
  const pattern = toRegExp(
    dialect.name === 'mysql' ? text.replace(/\\(.)/g, '$1') : text,
    caseless ? 'i' : '',
  );
  if (!pattern) return undefined;
  const wanted = !/^(!|NOT)/i.test(operator);
  const accepts: Rule['accepts'] = (value) => typeof value === 'string' && pattern.test(value) === wanted;
  return { column: column.name, rule: { name: `${wanted ? 'matches' : 'notMatches'}(${pattern})`, accepts } };
}
