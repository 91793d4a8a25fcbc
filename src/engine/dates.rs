//! The date functions of PostgreSQL's that DataFusion lacks. `mends` puts them in place of its operators.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array, IntervalMonthDayNanoArray};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{
    DataType, Float64Type, Int64Type, IntervalMonthDayNano, IntervalMonthDayNanoType, IntervalUnit, TimeUnit,
};
use chrono::{DateTime, Datelike, NaiveDateTime, TimeDelta};
use datafusion::common::{Result, ScalarValue, exec_datafusion_err, plan_err};
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};

const DAY_NS: i64 = 86_400_000_000_000;
const INTERVAL: DataType = DataType::Interval(IntervalUnit::MonthDayNano);
const LOCAL: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

type Apply = fn(&[ArrayRef], &DataType, &Arc<str>) -> Result<ArrayRef>;

/// It takes arguments of any type. Both parts are given the session's time zone.
#[derive(Debug)]
struct Function {
    name: &'static str,
    signature: Signature,
    zone: Arc<str>,
    result: fn(&[DataType], &Arc<str>) -> Result<DataType>,
    apply: Apply,
}

pub(super) fn all(zone: &str) -> Vec<ScalarUDF> {
    let age = function(
        "age",
        2,
        zone,
        |_, _| Ok(INTERVAL),
        |arrays, _, zone| {
            let [later, earlier] = [local_times(&arrays[0], zone)?, local_times(&arrays[1], zone)?];
            Ok(Arc::new(IntervalMonthDayNanoArray::from_iter(
                later.into_iter().zip(earlier).map(|(a, b)| Some(age(a?, b?))),
            )))
        },
    );
    // A length of time in days and a rest, from which a part can be taken. Any other value stays.
    let in_days = function(
        "in_days",
        1,
        zone,
        |kinds, _| Ok(if matches!(kinds[0], DataType::Duration(_)) { INTERVAL } else { kinds[0].clone() }),
        |arrays, _, _| {
            if matches!(arrays[0].data_type(), DataType::Duration(_)) {
                Ok(Arc::new(intervals(&arrays[0])?))
            } else {
                Ok(Arc::clone(&arrays[0]))
            }
        },
    );
    let timezone = function(
        "timezone",
        2,
        zone,
        |kinds, zone| Ok(if has_a_zone(&kinds[1]) { LOCAL } else { in_zone(zone) }),
        |arrays, result, _| {
            let names = convert(&arrays[0], &DataType::Utf8)?;
            let names = names.as_string::<i32>();
            let Some(name) = names.iter().flatten().next() else {
                return Ok(arrow::array::new_null_array(result, names.len()));
            };
            if names.iter().any(|it| it != Some(name)) {
                return Err(exec_datafusion_err!("the time zone must be the same in every row"));
            }
            let name: Arc<str> = if name.eq_ignore_ascii_case("utc") { "UTC" } else { name }.into();
            if *result == LOCAL {
                without_zone(&arrays[1], &name)
            } else {
                convert(&convert(&convert(&arrays[1], &LOCAL)?, &in_zone(&name))?, result)
            }
        },
    );
    vec![age, in_days, timezone, epoch(), scaled_interval()]
}

/// The seconds since 1970, or in a length of time.
pub(super) fn epoch() -> ScalarUDF {
    let result = |kinds: &[DataType], _: &_| {
        if kinds[0].is_numeric() { plan_err!("a number has no epoch") } else { Ok(DataType::Float64) }
    };
    function("epoch", 1, "UTC", result, |arrays, _, _| {
        let seconds = |it: IntervalMonthDayNano| {
            let days = f64::from(it.months / 12) * 365.25 + f64::from(it.months % 12) * 30.0 + f64::from(it.days);
            days * 86_400.0 + it.nanoseconds as f64 / 1e9
        };
        let in_microseconds = match arrays[0].data_type() {
            DataType::Interval(_) | DataType::Duration(_) => {
                return Ok(Arc::new(intervals(&arrays[0])?.unary::<_, Float64Type>(seconds)));
            }
            DataType::Time32(_) | DataType::Time64(_) => DataType::Time64(TimeUnit::Microsecond),
            _ => LOCAL,
        };
        let microseconds = convert(&convert(&arrays[0], &in_microseconds)?, &DataType::Int64)?;
        Ok(Arc::new(microseconds.as_primitive::<Int64Type>().unary::<_, Float64Type>(|it| it as f64 / 1e6)))
    })
}

/// An interval times a number. What is left of a month becomes days, and of a day, time.
pub(super) fn scaled_interval() -> ScalarUDF {
    function(
        "scaled_interval",
        2,
        "UTC",
        |_, _| Ok(INTERVAL),
        |arrays, _, _| {
            let factors = convert(&arrays[1], &DataType::Float64)?;
            let scale = |it: IntervalMonthDayNano, factor: f64| {
                let to_a_millionth = |number: f64| (number * 1e6).round() / 1e6;
                let months = f64::from(it.months) * factor;
                let days = f64::from(it.days) * factor + to_a_millionth(months.fract() * 30.0);
                let microseconds = (days.fract() * 86_400e6 + it.nanoseconds as f64 / 1e3 * factor).round();
                match [months, days, microseconds / 4e6].iter().all(|part| part.abs() < f64::from(i32::MAX)) {
                    true => Ok(IntervalMonthDayNano::new(months as i32, days as i32, microseconds as i64 * 1000)),
                    false => Err(exec_datafusion_err!("interval overflow")),
                }
            };
            let factors: &Float64Array = factors.as_primitive();
            let scaled = intervals(&arrays[0])?
                .iter()
                .zip(factors)
                .map(|(it, factor)| it.zip(factor).map(|(it, factor)| scale(it, factor)).transpose())
                .collect::<Result<IntervalMonthDayNanoArray>>();
            Ok(Arc::new(scaled?))
        },
    )
}

fn function(
    name: &'static str,
    arguments: usize,
    zone: &str,
    result: fn(&[DataType], &Arc<str>) -> Result<DataType>,
    apply: Apply,
) -> ScalarUDF {
    ScalarUDF::from(Function {
        name,
        signature: Signature::any(arguments, Volatility::Immutable),
        zone: zone.into(),
        result,
        apply,
    })
}

impl ScalarUDFImpl for Function {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, arguments: &[DataType]) -> Result<DataType> {
        (self.result)(arguments, &self.zone)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let result = (self.apply)(&ColumnarValue::values_to_arrays(&call.args)?, call.return_type(), &self.zone)?;
        let is_constant = call.args.iter().all(|it| matches!(it, ColumnarValue::Scalar(_)));
        Ok(if is_constant { ScalarValue::try_from_array(&result, 0)?.into() } else { result.into() })
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        (self.name, &self.zone) == (other.name, &other.zone)
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A value that does not fit is an error, and not a NULL.
fn convert(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    Ok(cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })?)
}

fn has_a_zone(kind: &DataType) -> bool {
    matches!(kind, DataType::Timestamp(_, Some(_)))
}

fn in_zone(zone: &Arc<str>) -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, Some(Arc::clone(zone)))
}

/// What a clock in that zone shows.
fn without_zone(times: &ArrayRef, zone: &Arc<str>) -> Result<ArrayRef> {
    let microseconds = local_times(times, zone)?.into_iter().map(|it| Some(it?.and_utc().timestamp_micros()));
    Ok(Arc::new(arrow::array::TimestampMicrosecondArray::from_iter(microseconds)))
}

fn local_times(times: &ArrayRef, zone: &str) -> Result<Vec<Option<NaiveDateTime>>> {
    let zone: arrow::array::timezone::Tz = if has_a_zone(times.data_type()) { zone } else { "UTC" }.parse()?;
    let microseconds = convert(&convert(times, &LOCAL)?, &DataType::Int64)?;
    let local = |it: Option<i64>| Some(DateTime::from_timestamp_micros(it?)?.with_timezone(&zone).naive_local());
    Ok(microseconds.as_primitive::<Int64Type>().iter().map(local).collect())
}

fn intervals(lengths: &ArrayRef) -> Result<IntervalMonthDayNanoArray> {
    let all = convert(lengths, &INTERVAL)?.as_primitive::<IntervalMonthDayNanoType>().clone();
    let in_days = |it: IntervalMonthDayNano| {
        IntervalMonthDayNano::new(0, (it.nanoseconds / DAY_NS) as i32, it.nanoseconds % DAY_NS)
    };
    Ok(if matches!(lengths.data_type(), DataType::Duration(_)) { all.unary(in_days) } else { all })
}

/// Field by field. Days are borrowed from the earlier time's month.
fn age(later: NaiveDateTime, earlier: NaiveDateTime) -> IntervalMonthDayNano {
    if later < earlier {
        return age(earlier, later).wrapping_neg();
    }
    let mut months = (later.year() - earlier.year()) * 12 + later.month() as i32 - earlier.month() as i32;
    let (mut days, mut time) = (later.day() as i32 - earlier.day() as i32, later.time() - earlier.time());
    if time < TimeDelta::zero() {
        (days, time) = (days - 1, time + TimeDelta::days(1));
    }
    if days < 0 {
        (months, days) = (months - 1, days + i32::from(earlier.num_days_in_month()));
    }
    IntervalMonthDayNano::new(months, days, time.num_nanoseconds().unwrap_or_default())
}
