import { parseTime } from '../../model/plain';

const MONTHS = 'january february march april may june july august september october november december';
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)([T ].*)?$/i;
const YEAR_LAST = /^(\d\d?|[a-z]{3,})[-/. ]+(\d\d?|[a-z]{3,})[-/., ]+(\d{4})([T ].*)?$/i;

function monthOf(written: string): string {
  if (/^\d/.test(written)) return written;
  return String(MONTHS.split(' ').findIndex((name) => name.startsWith(written.toLowerCase())) + 1);
}

function timeOf(year: string, month: string, day: string, clock = ''): bigint | undefined {
  return parseTime(`${year}-${monthOf(month).padStart(2, '0')}-${day.padStart(2, '0')}${clock}`);
}

/** Every time that the text can mean: none for 31/02/2024, one for 31/01/2024, and two for 01/02/2024. */
export function readingsOf(text: string): bigint[] {
  const [, year = '', month = '', day = '', clock] = YEAR_FIRST.exec(text.trim()) ?? [];
  const [, first = '', second = '', last = '', lastClock] = YEAR_LAST.exec(text.trim()) ?? [];
  const readings = year
    ? [timeOf(year, month, day, clock)]
    : [timeOf(last, second, first, lastClock), timeOf(last, first, second, lastClock)];
  return [...new Set(readings)].filter((time) => time !== undefined);
}
