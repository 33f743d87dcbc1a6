import type { Case } from '../../model/case';
import { describePlace, type Place } from '../../model/problem';
import { paint } from '../../terminal/output';

export function styled(style: Parameters<typeof paint>[0], text: string): string {
  return paint(style, text, process.stdout);
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** Blocks of lines, with an empty line between those that have any. */
export function spaced(blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter(({ length }) => length > 0).flatMap((block, at) => (at > 0 ? ['', ...block] : block));
}

export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [styled('bold', heading), ...indented(lines)];
}

/** Users' text on one line, with nothing in it that a terminal would obey. */
export function oneLine(text: string): string {
  return text
    .replace(/\s*\n\s*/g, ' ')
    .replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** A file and line need no path inside the file. */
export function placeText(place: Place = {}): string {
  return describePlace(place.line === undefined ? place : { ...place, path: undefined });
}

/** Something that users wrote, after its place, and what there is to say of it. */
export function entryAt(place: Place | undefined, text: string, remarks: readonly string[] = []): string[] {
  const where = placeText(place);
  return [`${where && `${styled('dim', `${where}:`)} `}${oneLine(text)}`, ...indented(indented(remarks))];
}

export function quoted({ name }: Pick<Case, 'name'>): string {
  return JSON.stringify(name);
}
