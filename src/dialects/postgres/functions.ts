import type { JsonType } from '../../model/functions/json';
import type { Spelling, Syntax } from '../syntax';

const CODES = new Map(
  Object.entries({ '%Y': 'YYYY', '%m': 'MM', '%d': 'DD', '%j': 'DDD', '%H': 'HH24', '%M': 'MI', '%S': 'SS' }),
);

const jsonb = (document = ''): string => `CAST(${document} AS jsonb)`;

function partAt([document, path]: readonly string[]): string {
  return `jsonb_path_query_first(${jsonb(document)}, CAST('strict ' || ${path} AS jsonpath), '{}', TRUE)`;
}

function jsonValue(part: string, type: JsonType): string {
  if (type === 'json') return `NULLIF(${part}, 'null')`;
  if (type === 'length') return `jsonb_array_length(NULLIF(${part}, 'null'))`;
  return `CAST(${part} #>> '{}' AS ${type === 'text' || type === 'boolean' ? type : 'numeric'})`;
}

/** Its GREATEST and LEAST skip NULLs, and ours do not. */
function extreme(name: string): Spelling {
  return (args) =>
    `CASE WHEN ${args.map((arg) => `${arg} IS NOT NULL`).join(' AND ')} THEN ${name}(${args.join(', ')}) END`;
}

const timePart = (time = '', part: string): string => `CAST(floor(EXTRACT(${part} FROM ${time})) AS bigint)`;

function formatted([time]: readonly string[], text: (at: number) => string): string {
  const pieces = Array.from(text(1).matchAll(/%?./gs), ([piece]) => {
    if (piece === '%w' || piece === '%s')
      return `CAST(${timePart(time, piece === '%w' ? 'dow' : 'epoch')} AS text)`;
    const code = CODES.get(piece);
    return code ? `to_char(${time}, '${code}')` : `chr(${piece.codePointAt(0)})`;
  });
  return `(${pieces.join(' || ') || "''"})`;
}

export const functions: Syntax['functions'] = {
  concat: (parts) => `(${parts.join(' || ')})`,
  greatest: extreme('GREATEST'),
  least: extreme('LEAST'),
  round: ([number, digits]) => `round(CAST(${number} AS numeric), CAST(${digits} AS integer))`,
  time_part: ([time], text) => timePart(time, text(1)),
  format_time: formatted,
  truncate_time: ([time], text) =>
    text(1) === 'date' ? `CAST(${time} AS date)` : `date_trunc('${text(1)}', ${time})`,
  epoch_ms: ([time]) => `round(CAST(EXTRACT(EPOCH FROM ${time}) AS numeric) * 1000)`,
  convert_zone([time, from, to], text) {
    // An offset has the other sign here.
    if (/^[+-]/.test(text(1)) || /^[+-]/.test(text(2))) return undefined;
    return `(${time}${text(1) && ` AT TIME ZONE ${from}`}${text(2) && ` AT TIME ZONE ${to}`})`;
  },
  json_value: (args, text) => jsonValue(partAt(args), text(2) as JsonType),
  json_has: (args) => `CASE WHEN ${args[0]} IS NOT NULL THEN ${partAt(args)} IS NOT NULL END`,
  json_contains: ([whole, part]) => `(${jsonb(whole)} @> ${jsonb(part)})`,
  json_list: () => undefined,
};
