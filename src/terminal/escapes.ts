/** What a terminal would obey and not show: control characters, and the marks that reorder text. */
const UNSAFE = /(?!\r\n|[\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Spells such characters as JSON does, so that JSON keeps its meaning. Line breaks and tabs stay. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** For a name in a list, where a line break would pass for another item. */
export function escapeName(name: string): string {
  return escapeControls(name.replace(/[\r\n\t]/g, escaped));
}
