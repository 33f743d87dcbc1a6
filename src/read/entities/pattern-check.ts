import { ignoresCase } from '../../model/collation';
import type { Rule } from '../../model/domain';
import type { ColumnRule } from '../../model/schema';
import { tokenize } from '../sql/tokens';
import { findName } from '../suggest';
import { attempt } from './findings';
import type { RuleReader } from './rule-reading';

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

/**
 * Whether `\w` or `[[:alpha:]]` takes an `é` depends on the database's locale, and whether `.` takes a line break on
 * its flags. So a text also passes if it does with such characters as ordinary ones of their kind.
 */
function readingsOf(value: string, pattern: string): string[] {
  if (/^[ -~]*$/.test(value)) return [value];
  const oneUnitEach = value.replace(/\n$/, '').replace(/[\n\r\u{10000}-\u{10ffff}]/gu, '§');
  if (!/\[:|\\[wds]/i.test(pattern)) return [value, oneUnitEach];
  const asAscii = oneUnitEach.replace(/[^ -~]/g, (character) => {
    if (/\p{L}/u.test(character)) return /\p{Lu}/u.test(character) ? 'A' : 'a';
    return /\p{Nd}/u.test(character) ? '0' : character;
  });
  return [value, oneUnitEach, asAscii];
}

/** A check that matches one text column against a regular expression, as a rule on that column. */
export function patternRule(sql: string, { table, dialect, source }: RuleReader): ColumnRule | undefined {
  const [, guarded, name = '', operator = '', quoted = ''] = PATTERN_CHECK.exec(bare(sql)) ?? [];
  const column = table.columns.get(findName(name, table.columns) ?? '');
  if (column?.domain.kind !== 'string' || (guarded ?? name) !== name) return undefined;
  const text = tokenize(`'${quoted}'`, dialect)[0]?.text ?? '';
  // A `]` that comes first in brackets is a member to the database, and ends them to JavaScript.
  if (/(?<!\\)\[\^?\]/.test(text) && !source.asFirstRead) return undefined;
  // A citext that is cast to text is matched in its own letter case.
  const isCast = /::text\)* !?~/.test(sql) && !source.asFirstRead;
  const caseless = operator.endsWith('*') || (ignoresCase(column.domain.collation) && !isCast);
  const pattern = toRegExp(text, caseless ? 'i' : '');
  if (!pattern) return undefined;
  const wanted = !/^(!|NOT)/i.test(operator);
  const accepts: Rule['accepts'] = (value) =>
    typeof value === 'string' && readingsOf(value, text).some((each) => pattern.test(each) === wanted);
  return { column: column.name, rule: { name: `${wanted ? 'matches' : 'notMatches'}(${pattern})`, accepts } };
}
