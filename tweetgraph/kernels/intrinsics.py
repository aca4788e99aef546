"""Processor instructions and C's byte routines, which Numba does not offer. For kernels only."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD, _FLAG, _BYTE = ir.IntType(64), ir.IntType(32), ir.IntType(8)
DIGITS = 32


def _address(context: Any, builder: Any, signature: Any, arguments: Any, of: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), of.as_pointer())


def _spread(builder: Any, byte: Any, lanes: Any) -> Any:
    one = builder.insert_element(lanes(None), builder.trunc(byte, _BYTE), _FLAG(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_FLAG, lanes.count)(None))


@intrinsic  # type: ignore[untyped-decorator]
def load_word(_: Any, data: Any, at: Any) -> Any:
    """The eight bytes from data[at], at any alignment, with no bounds check."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _WORD), align=1)

    return types.uint64(data, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def store_word(_: Any, data: Any, at: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(
            arguments[2], _address(context, builder, signature, arguments, _WORD), align=1
        )
        return context.get_dummy_value()

    return types.void(data, types.int64, types.uint64), build


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to fetch the array's element, counted flat, into the cache."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, _BYTE)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _FLAG, _FLAG, _FLAG])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _FLAG(0), _FLAG(3), _FLAG(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.void(array, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def find_byte(_: Any, data: Any, start: Any, end: Any, byte: Any) -> Any:
    """Where the byte first is in data[start:end], or `end`. Many times faster than a loop."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, first, last, wanted = arguments
        address = _address(context, builder, signature, arguments, _BYTE)
        kind = ir.FunctionType(address.type, [address.type, _FLAG, _WORD])
        memchr = cgutils.get_or_insert_function(builder.module, kind, "memchr")
        found = builder.call(memchr, [address, wanted, builder.sub(last, first)])
        distance = builder.sub(builder.ptrtoint(found, _WORD), builder.ptrtoint(address, _WORD))
        return builder.select(cgutils.is_null(builder, found), last, builder.add(first, distance))

    return types.int64(data, types.int64, types.int64, types.int32), build


@intrinsic  # type: ignore[untyped-decorator]
def copy_bytes(_: Any, target: Any, to: Any, data: Any, start: Any, end: Any) -> Any:
    """Copy data[start:end] to target[to:], with no bounds check."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(signature.args[2])(context, builder, arguments[2]).data
        cgutils.raw_memcpy(
            builder,
            _address(context, builder, signature, arguments, _BYTE),
            builder.gep(source, [arguments[3]]),
            builder.sub(arguments[4], arguments[3]),
            1,
        )
        return context.get_dummy_value()

    return types.void(target, types.int64, data, types.int64, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), build


@intrinsic  # type: ignore[untyped-decorator]
def byte_at(_: Any, data: Any, at: Any) -> Any:
    """As data[at], without the check for a negative index that a tight loop cannot afford."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.enable_boundscheck:
            size = context.make_array(signature.args[0])(context, builder, arguments[0]).nitems
            cgutils.do_boundscheck(context, builder, arguments[1], size, 0)
        byte = builder.load(_address(context, builder, signature, arguments, _BYTE))
        return builder.zext(byte, _WORD)

    return types.int64(data, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def first_of(_: Any, data: Any, at: Any, one: Any, other: Any) -> Any:
    """How far into the 16 bytes from data[at] either byte or a line end first is, or 16."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(_BYTE, 16)
        block = builder.load(_address(context, builder, signature, arguments, lanes), align=1)
        hits = builder.icmp_unsigned("==", block, lanes([10] * 16))
        for byte in arguments[2:]:
            every = _spread(builder, byte, lanes)
            hits = builder.or_(hits, builder.icmp_unsigned("==", block, every))
        bits = builder.bitcast(hits, ir.IntType(16))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), _WORD)

    return types.int64(data, types.int64, types.int64, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def number_before(_: Any, data: Any, end: Any, count: Any) -> Any:
    """The value of the `count` digits, up to 19, before data[end], or all ones if one is no digit.

    It reads the DIGITS bytes before `end` as one vector, with no bounds check.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, end, count = arguments
        lanes, first = ir.VectorType(_BYTE, DIGITS), builder.sub(end, _WORD(DIGITS))
        text = builder.load(_address(context, builder, signature, (array, first), lanes), align=1)
        from_the_end = lanes(list(range(DIGITS))[::-1])
        is_own = builder.icmp_signed("<", from_the_end, _spread(builder, count, lanes))
        digits = builder.select(is_own, builder.sub(text, lanes([48] * DIGITS)), lanes(None))
        strays = builder.icmp_unsigned(">", digits, lanes([9] * DIGITS))
        # Neighbours join into numbers of two digits, then four, then eight.
        for bits, scale in ((8, 10), (16, 100), (32, 10_000)):
            size = 4 * DIGITS // bits
            pairs = ir.VectorType(ir.IntType(2 * bits), size)
            sums = builder.mul(builder.bitcast(digits, pairs), pairs([scale << bits | 1] * size))
            digits = builder.lshr(sums, pairs([bits] * size))
        value = _WORD(0)
        for eight in (1, 2, 3):
            later = builder.extract_element(digits, _FLAG(eight))
            value = builder.add(builder.mul(value, _WORD(10**8)), later)
        is_number = cgutils.is_null(builder, builder.bitcast(strays, ir.IntType(DIGITS)))
        return builder.select(is_number, value, _WORD(-1))

    return types.uint64(data, types.int64, types.int64), build
