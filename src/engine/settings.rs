//! The thresholds that views read with `setting('name')`. Users change one with `--set name=value`,
//! or with `SET vaisql.name = value` in SQL.

use std::any::Any;

use arrow::datatypes::DataType;
use datafusion::common::{DataFusionError, ScalarValue, plan_err};
use datafusion::config::{ConfigEntry, ConfigExtension, ExtensionOptions};
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};

use super::errors::external;
use crate::error::{Error, Result};
use crate::wording::nearest;

pub(crate) struct Setting {
    pub(crate) name: &'static str,
    pub(crate) default: f64,
    most: f64,
    pub(crate) description: &'static str,
}

pub(crate) const SETTINGS: &[Setting] = &[
    Setting {
        name: "outlier_pct",
        default: 5.0,
        most: f64::MAX,
        description: "An outlier is at least this far from the median inference.",
    },
    Setting {
        name: "stall_pct",
        default: 20.0,
        most: 100.0,
        description: "A layer whose cores stall less than this is compute-bound.",
    },
    Setting {
        name: "ddr_wait_pct",
        default: 20.0,
        most: 100.0,
        description: "A DDR channel that waits for DDR this much is limited.",
    },
    Setting {
        name: "ddr_running_pct",
        default: 80.0,
        most: 100.0,
        description: "A DDR channel that moves data this much of the time is limited.",
    },
    Setting {
        name: "alpha",
        default: 0.05,
        most: 1.0,
        description: "A change is significant when its corrected p-value is under this.",
    },
    Setting {
        name: "min_change_pct",
        default: 5.0,
        most: f64::MAX,
        description: "A change counts when the median moves by more than this.",
    },
    Setting {
        name: "min_share_pct",
        default: 0.1,
        most: 100.0,
        description: "A layer's change counts when it is this much of the base's summed layer medians.",
    },
    Setting {
        name: "undecided_pct",
        default: 5.0,
        most: 100.0,
        description: "The gate cannot tell when layers that it could not judge hold more of the time than this.",
    },
    Setting {
        name: "host_noise_pct",
        default: 13.0,
        most: 1000.0,
        description: "How far processes are taken to differ in host time, as a standard deviation, until captures show it.",
    },
    Setting { name: "cycle_noise_pct", default: 0.5, most: 1000.0, description: "The same for a count of NPU cycles." },
    Setting {
        name: "gpu_noise_pct",
        default: 4.0,
        most: 1000.0,
        description: "The same for kernels that a GPU timed itself.",
    },
    Setting {
        name: "ignore_shapes",
        default: 0.0,
        most: 1.0,
        description: "At 1, a comparison takes all inferences as one kind, whatever their input shapes.",
    },
    Setting {
        name: "block_depth",
        default: 0.0,
        most: 12.0,
        description: "The depth at which blocks are compared. At 0, it is the first at which none has over a tenth of the time.",
    },
    Setting {
        name: "overhead_pct",
        default: 10.0,
        most: 100.0,
        description: "A layer that reaches less than this of its roof is estimated to be bound by overhead.",
    },
    Setting {
        name: "peak_gmacs",
        default: 0.0,
        most: f64::MAX,
        description: "The NPU's peak in 10^9 MACs a second, for the roofline. One TOPS is 500. 0 means not given.",
    },
    Setting {
        name: "peak_gb_per_s",
        default: 0.0,
        most: f64::MAX,
        description: "The NPU's peak memory bandwidth, for the roofline. 0 means not given.",
    },
];

#[derive(Debug, Clone)]
pub(super) struct Settings(Vec<f64>);

impl Settings {
    pub(super) fn with(changes: &[(String, String)]) -> Result<Self> {
        let mut settings = Self(SETTINGS.iter().map(|setting| setting.default).collect());
        changes.iter().try_for_each(|(name, value)| settings.change(name, value))?;
        Ok(settings)
    }

    pub(super) fn pairs(&self) -> Vec<(String, String)> {
        SETTINGS.iter().zip(&self.0).map(|(setting, value)| (setting.name.to_owned(), value.to_string())).collect()
    }

    fn change(&mut self, name: &str, value: &str) -> Result<()> {
        let at = position(name)?;
        let Setting { most, description, .. } = SETTINGS[at];
        self.0[at] = value.trim().parse().ok().filter(|value| (0.0..=most).contains(value)).ok_or_else(|| {
            let range = if most == f64::MAX { "of 0 or more".to_owned() } else { format!("from 0 to {most}") };
            Error::new(format!("`{value}` is no value for {name}"))
                .found(description)
                .help(format!("give a number {range}"))
        })?;
        Ok(())
    }
}

pub(crate) fn check_setting(name: &str, value: &str) -> Result<()> {
    Settings::with(&[(name.to_owned(), value.to_owned())]).map(drop)
}

fn position(name: &str) -> Result<usize> {
    let names = || SETTINGS.iter().map(|setting| setting.name);
    names().position(|known| known == name).ok_or_else(|| {
        Error::new(format!("there is no setting named {name}")).help(match nearest(name, names()) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("the settings are {}", names().collect::<Vec<_>>().join(", ")),
        })
    })
}

impl ConfigExtension for Settings {
    const PREFIX: &'static str = "vaisql";
}

impl ExtensionOptions for Settings {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn cloned(&self) -> Box<dyn ExtensionOptions> {
        Box::new(self.clone())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), DataFusionError> {
        self.change(key, value).map_err(external)
    }

    fn entries(&self) -> Vec<ConfigEntry> {
        let entry = |(setting, value): (&Setting, &f64)| ConfigEntry {
            key: format!("{}.{}", Self::PREFIX, setting.name),
            value: Some(value.to_string()),
            description: setting.description,
        };
        SETTINGS.iter().zip(&self.0).map(entry).collect()
    }
}

pub(super) fn function() -> ScalarUDF {
    SettingFunction(Signature::string(1, Volatility::Stable)).into()
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct SettingFunction(Signature);

impl ScalarUDFImpl for SettingFunction {
    fn name(&self) -> &str {
        "setting"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType, DataFusionError> {
        Ok(DataType::Float64)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue, DataFusionError> {
        let ([ColumnarValue::Scalar(name)], Some(settings)) =
            (call.args.as_slice(), call.config_options.extensions.get::<Settings>())
        else {
            return plan_err!("setting() takes a name in quotes");
        };
        let at = position(name.try_as_str().flatten().unwrap_or_default()).map_err(external)?;
        Ok(ColumnarValue::Scalar(ScalarValue::Float64(Some(settings.0[at]))))
    }
}
