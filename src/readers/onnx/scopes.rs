//! The modules around a node, as PyTorch's exporter records them.

use crate::model::block;

/// From a list as Python prints it: `['', 'encoder', 'encoder.layer.0', 'add_4']`, of which the last is the node.
/// Each module gets the name that the older exporter puts into a node's, so that both give the same blocks.
pub(super) fn of_modules(list: &str) -> Option<String> {
    let mut modules = Vec::from_iter(list.split('\'').skip(1).step_by(2));
    modules.pop();
    block::of_parts(modules.into_iter().map(|module| {
        let unnumbered = module.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        &module[unnumbered.rfind('.').map_or(0, |dot| dot + 1)..]
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_of_pytorch_s_exporters_give_the_same_blocks() {
        let listed = of_modules("['', 'encoder', 'encoder.layer.0', 'encoder.layer.0.fc1', 'linear_3']");
        assert_eq!(listed, block::scope_of("/encoder/layer.0/fc1/MatMul"));
        assert_eq!(of_modules("['', 'layer1', 'layer1.0', 'add']"), block::scope_of("/layer1/layer1.0/Add"));
    }
}
