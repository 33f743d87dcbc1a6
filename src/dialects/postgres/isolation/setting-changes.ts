import { isToken, outlineOf, type Command, type SqlToken } from '../../commands';

/** `local` ends with the transaction. */
export type SettingScope = 'local' | 'session';

/** Stands for every setting, as in `RESET ALL`. */
export const ALL = 'all';

/** The settings that have a syntax of their own, by how it starts. */
const SPECIAL_FORMS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^(?:session )?authorization\b/, ['session_authorization', 'role']],
  [/^time zone\b/, ['timezone']],
  [/^schema\b/, ['search_path']],
  [/^names\b/, ['client_encoding']],
  [/^xml option\b/, ['xmloption']],
];

/** In procedural code, a statement may also start after one of these. */
const BEFORE_STATEMENT = new Set(['begin', 'then', 'else', 'loop']);
const CUSTOM_NAME = /[a-z_][\w$]*(?:\.[a-z_][\w$]*)+/g;
const CUSTOM_PREFIX = /^(?:set\s+(?:local\s+|session\s+)?)?((?:[a-z_][\w$]*\.)+)(?:%[si].*)?$/s;

/** Undefined if the name is put together at run time. */
function namesAfterSet(rest: Command): readonly string[] | undefined {
  const special = SPECIAL_FORMS.find(([form]) => form.test(outlineOf(rest.slice(0, 2))));
  if (special) return special[1];
  const parts: string[] = [];
  for (let at = 0; at === 0 || isToken(rest[at - 1], '.'); at += 2) {
    const part = rest[at];
    if (part?.kind !== 'word' && part?.kind !== 'name') return undefined;
    parts.push(part.text.toLowerCase());
  }
  return [parts.join('.')];
}

/** The arguments of a call, from the tokens after its opening parenthesis. */
function argumentsIn(rest: Command): Command[] {
  const all: SqlToken[][] = [[]];
  let depth = 0;
  for (const token of rest) {
    depth += Number(isToken(token, '(')) - Number(isToken(token, ')'));
    if (depth < 0) break;
    if (depth === 0 && isToken(token, ',')) all.push([]);
    else all.at(-1)?.push(token);
  }
  return all;
}

/** The value of a constant or a parameter, perhaps cast, in lower case. */
function valueOf(argument: Command = [], parameters: readonly unknown[]): string | undefined {
  const [form, text = ''] = [outlineOf(argument).replace(/ : : \w+$/, ''), argument[0]?.text];
  const value = /^\$\d+$/.test(form) ? parameters[Number(form.slice(1)) - 1] : undefined;
  if (typeof value === 'string' || typeof value === 'boolean') return String(value).toLowerCase();
  return /^(?:'|true|false)$/.test(form) ? text.toLowerCase() : undefined;
}

/** For a name that is computed: each word in the texts and parameters, alone and after each prefix such as `app.`. */
function guessNames(commands: readonly Command[], parameters: readonly unknown[]): string[] {
  const texts = [
    ...commands.flat().flatMap(({ kind, text }) => (kind === 'text' ? [text] : [])),
    ...parameters.map((value) => (typeof value === 'bigint' ? '' : (JSON.stringify(value) ?? ''))),
  ].map((text) => text.toLowerCase());
  const words = new Set(texts.flatMap((text) => text.match(/[a-z_][\w$]*/g) ?? []));
  const prefixes = new Set(['', ...texts.flatMap((text) => CUSTOM_PREFIX.exec(text)?.[1] ?? [])]);
  return [
    ...texts.flatMap((text) => text.match(CUSTOM_NAME) ?? []),
    ...[...prefixes].flatMap((prefix) => [...words].map((word) => prefix + word)),
  ];
}

/**
 * The settings that a query may change. PostgreSQL lists no custom setting, so their names must be read from the SQL.
 * A name too many is harmless, since only a setting whose value changes is acted on.
 */
export function settingChanges(
  own: readonly Command[],
  inner: readonly Command[],
  parameters: readonly unknown[],
): Map<string, SettingScope> {
  const commands = [...own, ...inner];
  const changes = new Map<string, SettingScope>();
  const add = (names: readonly string[] | undefined, scope: SettingScope): void => {
    for (const name of names ?? guessNames(commands, parameters))
      if (changes.get(name) !== 'local') changes.set(name, scope);
  };
  for (const [index, command] of commands.entries()) {
    const isOwn = index < own.length;
    for (const [at, token] of command.entries()) {
      const starts = at === 0 || (!isOwn && BEFORE_STATEMENT.has(command[at - 1]?.text ?? ''));
      if (starts && (isToken(token, 'set') || isToken(token, 'reset'))) {
        const isScope = (word: string): boolean =>
          isToken(command[at + 1], word) && !isToken(command[at + 2], '.');
        const rest = command.slice(at + (isScope('local') || isScope('session') ? 2 : 1));
        add(namesAfterSet(rest), isScope('local') ? 'local' : 'session');
      } else if (token.text === 'set_config' && isToken(command[at + 1], '(')) {
        // In stored code, $1 is an argument of the routine.
        const values = argumentsIn(command.slice(at + 2)).map((each) =>
          valueOf(each, isOwn ? parameters : []),
        );
        const [name, , isLocal = 'true'] = values;
        add(name === undefined ? undefined : [name], /^(?:f|n|off|0)/.test(isLocal) ? 'session' : 'local');
      }
    }
  }
  return changes;
}
