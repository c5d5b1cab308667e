// What the service sends, as far as the editor reads it, and what the editor keeps.

interface Group { pitches: number[]; durations: number[]; rest_before: number }
interface Syllable extends Group {
  text: string;
  pinyin: string;
  tone: number;
  in_word: boolean;
  fits: Record<"inter" | "intra" | "rest", boolean | null>;
}
interface Rendering { translation: string; syllables: Syllable[]; rhyme: string | null; gloss?: string; scores: { length_error: number } }
interface Answer extends Rendering { alternatives: Rendering[]; warnings: string[] }
interface Turn { text: string; translation: string; restored: string[]; warnings: string[] }
interface ReadSong {
  format: string;
  title: string | null;
  parts: { name: string; verses: { label: string; lines: { text: string; melody: Group[]; english?: boolean }[] }[] }[];
  warnings: string[];
}

interface Line {
  text: string;
  melody?: Group[];
  /** False for a passage that stays as it is. */
  english?: boolean;
  current?: Rendering;
  choices: Rendering[];
  warnings: string[];
  /** The user chose or typed these words, so no retranslation replaces them. */
  edited: boolean;
  /** Indices of syllables. */
  locks: number[];
}
interface Verse { name: string; lines: Line[] }
interface Settings { preset: string; rhyme: string; script: string; glossary: string }
interface Work {
  version: 1;
  title: string;
  file?: { name: string; bytes: ArrayBuffer; format: string; tune?: string };
  verses: Verse[];
  warnings: string[];
  settings: Settings;
}
