//! Resource quantities such as `500m` and `1.5Gi`, by value.

use serde_json::Value;

const NANOS_PER_UNIT: i128 = 1_000_000_000;

/// In billionths, to which Kubernetes rounds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity(i128);

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = unsigned.split_at(end.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        let (factor, exponent) = scale(suffix)?;
        let value = digits.checked_mul(factor)?;
        let shift = i64::from(exponent) + 9 - i64::try_from(fraction.len()).ok()?;
        let power = 10u128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        let nanos = match shift {
            0.. => value.checked_mul(power)?,
            _ => value.div_ceil(power),
        };
        let sign = if text.starts_with('-') { -1 } else { 1 };
        Some(Self(sign * i128::try_from(nanos).ok()?))
    }

    /// A manifest may write a quantity as text or as a number.
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.0.checked_sub(other.0).map(Self)
    }

    pub fn sign(self) -> i64 {
        self.0.signum() as i64
    }

    pub fn to_integer(self) -> Option<i64> {
        let whole = (self.0 / NANOS_PER_UNIT).try_into().ok();
        whole.filter(|_| self.0 % NANOS_PER_UNIT == 0)
    }

    pub fn to_float(self) -> f64 {
        self.0 as f64 / NANOS_PER_UNIT as f64
    }
}

/// A suffix as a factor and a power of ten.
fn scale(suffix: &str) -> Option<(u128, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..);
    let binary = binary.map(|(name, power)| (name, (1024u128.pow(power), 0)));
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter();
    let decimal = decimal
        .zip(-3..)
        .map(|(name, power)| (name, (1, power * 3)));
    match binary.chain(decimal).find(|(name, _)| *name == suffix) {
        Some((_, scale)) => Some(scale),
        None => Some((1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (one, other) in [
            ("1024Mi", "1Gi"),
            ("0.5", "500m"),
            (".5Gi", "512Mi"),
            ("+1e3", "1k"),
            ("1E", "1e18"),
            ("-1500m", "-1.5"),
            ("0.1n", "1n"),
        ] {
            assert_eq!(
                Quantity::parse(one).unwrap(),
                Quantity::parse(other).unwrap()
            );
        }
        assert!(Quantity::parse("1G") < Quantity::parse("1Gi"));
    }

    #[test]
    fn other_text_is_no_quantity() {
        for text in ["", "Gi", "1.2.3", "1K", "1 Gi", "--1", "1e999999999", "5s"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
