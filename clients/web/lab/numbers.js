// Numbers as students read and type them.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const DAY_S = 86_400;

/**
 * Such as 0.25, −1234 or 2.647×10³³. What is not known is a dash.
 * @param {number} value
 */
export function numberText(value, digits = 4) {
  if (Number.isNaN(value)) return "–";
  const sign = value < 0 ? "−" : "";
  if (!Number.isFinite(value)) return `${sign}∞`;
  const size = Number(Math.abs(value).toPrecision(digits));
  if (size === 0 || (size >= 1e-3 && size < 1e6)) return `${sign}${size}`;
  const [mantissa, exponent] = size.toExponential().replace("+", "").split("e");
  const power = exponent.replace("-", "⁻").replace(/\d/g, (digit) => SUPERSCRIPTS[Number(digit)]);
  return `${sign}${mantissa}×10${power}`;
}

/**
 * As a field shows it, which `readNumber` reads back.
 * @param {number} value
 */
export function fieldText(value) {
  const rounded = Number(value.toPrecision(6));
  if (!Number.isFinite(rounded)) return "infinite";
  return Math.abs(rounded) >= 1e6 ? rounded.toExponential().replace("+", "") : `${rounded}`;
}

/**
 * Takes a decimal point or comma. Gives NaN for anything that is not a number.
 * @param {string} text
 */
export function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
}

/** @param {number} seconds */
export const timeText = (seconds, decimals = 3) =>
  seconds >= DAY_S / 10 ? `${(seconds / DAY_S).toFixed(1)} days` : `${seconds.toFixed(decimals)} s`;
