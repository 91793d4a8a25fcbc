//! Blocks: the modules that a model's author knows, as paths such as `/encoder/layer.3/attention`.

/// Deeper scopes count with the one that holds them.
const MOST_DEPTH: usize = 12;

/// The scope in a node's name. PyTorch starts it with a slash, and TensorFlow joins fused names with semicolons.
pub(crate) fn scope_of(name: &str) -> Option<String> {
    let (scope, _) = name.split([';', ',']).next()?.trim_end_matches('/').rsplit_once('/')?;
    of_parts(scope.split('/'))
}

pub(crate) fn of_parts<'a>(parts: impl Iterator<Item = &'a str>) -> Option<String> {
    let parts = parts.filter(|part| !part.is_empty()).take(MOST_DEPTH);
    Some(String::from_iter(parts.flat_map(|part| ["/", part]))).filter(|path| !path.is_empty())
}

/// The innermost block that holds both.
pub(crate) fn around(a: &str, b: &str) -> Option<String> {
    of_parts(a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).map(|(part, _)| part))
}

/// The block of this depth around it. What lies in a block and in none of its parts is that block's rest.
pub(crate) fn at_depth(block: Option<&str>, depth: usize) -> String {
    of_parts(block.unwrap_or_default().split('/').filter(|part| !part.is_empty()).chain(["(rest)"]).take(depth))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scopes_are_read_from_each_exporter_s_names() {
        assert_eq!(scope_of("/encoder/layer.3/Add_1").as_deref(), Some("/encoder/layer.3"));
        assert_eq!(scope_of("net/block_1/Conv2D;net/bn/Add").as_deref(), Some("/net/block_1"));
        assert_eq!([scope_of("/Add"), scope_of("Conv_12")], [None, None]);
        assert_eq!(around("/a/layer.1/x", "/a/layer.10/x").as_deref(), Some("/a"));
        assert_eq!(around("/a", "/b"), None);
    }
}
