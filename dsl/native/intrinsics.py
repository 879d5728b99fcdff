"""Machine operations that numba lacks, as portable LLVM code. They can be called from kernels only."""

from collections.abc import Callable
from functools import reduce
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic as _numba_intrinsic

_I8, _I64 = ir.IntType(8), ir.IntType(64)
_BLOCK = ir.VectorType(_I8, 64)


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., int]:
    return cast(Callable[..., int], _numba_intrinsic(definition))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """A pointer to `array[index]`, for a call whose first arguments are those two."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), pointee.as_pointer())


@_intrinsic
def load_eight(_typing: Any, data: Any, _index: Any) -> Any:
    """`load_eight(data, i)`: bytes i to i + 7 as one int64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _I64), align=1)

    return types.int64(data, types.int64), generate


def _part_of(_typing: Any, data: Any, _start: Any, _end: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole, start, end = arguments
        part, length = context.make_array(data)(context, builder, whole), builder.sub(end, start)
        part.data, part.nitems = builder.gep(part.data, [start]), length
        part.shape = cgutils.pack_array(builder, [length])
        return impl_ret_borrowed(context, builder, data, part._getvalue())

    return data(data, types.int64, types.int64), generate


part_of = cast(Callable[[Any, Any, Any], Any], _numba_intrinsic(_part_of))
"""`part_of(array, start, end)`: a slice of a contiguous array, without the care that Python's slices take of bounds."""


def _masked_sixteen(_typing: Any, data: Any, _index: Any, masks: Any, _mask: Any, _bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair, sixteen = ir.VectorType(_I64, 2), ir.VectorType(_I8, 16)
        block = builder.load(_address(context, builder, signature, arguments, sixteen), align=1)
        table = context.make_array(masks)(context, builder, arguments[2])
        mask = builder.load(builder.bitcast(builder.gep(table.data, [arguments[3]]), pair.as_pointer()), align=8)
        bits = builder.insert_element(builder.insert_element(pair(None), arguments[4], _I64(0)), arguments[4], _I64(1))
        is_ascii = builder.bitcast(builder.sext(builder.icmp_signed(">=", block, sixteen(None)), sixteen), pair)
        key = builder.and_(builder.or_(builder.bitcast(block, pair), builder.and_(is_ascii, bits)), mask)
        halves = [builder.extract_element(key, _I64(i)) for i in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.int64, 2)(data, types.int64, masks, types.int64, types.int64), generate


masked_sixteen = cast(Callable[..., tuple[int, int]], _numba_intrinsic(_masked_sixteen))
"""`masked_sixteen(data, i, masks, m, bits)`: 16 bytes as two int64, with `bits` set in the ASCII ones, and masked."""


@_intrinsic
def prefetch(_typing: Any, data: Any, _index: Any) -> Any:
    """`prefetch(data, i)`: start loading item i of a contiguous array, counted flat. It may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, i32 = _address(context, builder, signature, arguments, _I8), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, i32, i32, i32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, i32(0), i32(3), i32(1)])
        return _I64(0)

    return types.int64(data, types.int64), generate


@_intrinsic
def word_byte_mask(_typing: Any, data: Any, _index: Any) -> Any:
    """`word_byte_mask(data, i)`: a bit for each of 64 bytes that may be in a word.

    Those are ASCII letters and digits, all that is not ASCII, an apostrophe between two such, and a full stop or a
    comma between two that may be digits. The bytes just outside the 64 are taken to be digits.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def each(value: int) -> Any:
            return ir.Constant(_BLOCK, [value] * 64)

        def within(block: Any, first: str, count: int) -> Any:
            return builder.icmp_unsigned("<", builder.sub(block, each(ord(first))), each(count))

        def bits(*tests: Any) -> Any:
            return builder.bitcast(reduce(builder.or_, tests), _I64)

        def between(mask: Any) -> Any:
            after = builder.or_(builder.shl(mask, _I64(1)), _I64(1))
            return builder.and_(after, builder.or_(builder.lshr(mask, _I64(1)), _I64(-(1 << 63))))

        block = builder.load(_address(context, builder, signature, arguments, _BLOCK), align=1)
        digits = bits(within(block, "0", 10), builder.icmp_signed("<", block, each(0)))
        words = builder.or_(digits, bits(within(builder.or_(block, each(0x20)), "a", 26)))
        apostrophes = builder.and_(bits(within(block, "'", 1)), between(words))
        points = builder.and_(bits(within(builder.or_(block, each(2)), ".", 1)), between(digits))
        return builder.or_(words, builder.or_(apostrophes, points))

    return types.int64(data, types.int64), generate


@_intrinsic
def trailing_zeros(_typing: Any, _bits: Any) -> Any:
    """`trailing_zeros(bits)`: the index of the lowest bit that is set, or 64."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), generate


@_intrinsic
def popcount(_typing: Any, _bits: Any) -> Any:
    """`popcount(bits)`: how many bits are set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@_intrinsic
def high_product(_typing: Any, _hashed: Any, _size: Any) -> Any:
    """`high_product(hashed, size)`: a number below `size` that the high bits of `hashed` choose."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), _I64)

    return types.int64(types.int64, types.int64), generate


@_intrinsic
def unsigned(_typing: Any, _index: Any) -> Any:
    """`array[unsigned(i)]` spares numba's test for a negative index. Use it for indexing only."""

    def generate(_context: Any, _builder: Any, _signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return types.uint64(types.int64), generate
